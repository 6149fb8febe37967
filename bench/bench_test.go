package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The run itself compares Ogham's answers with the library's, and across cores and layouts.
func TestSmallRunAgreesWithTheLibrary(t *testing.T) {
	log.SetOutput(t.Output())
	defer log.SetOutput(os.Stderr)
	var out strings.Builder
	chart := filepath.Join(t.TempDir(), "chart.svg")
	if err := run(t.Context(), []string{"-events", "10000", "-spend", "0", "-peers", "library", "-extras", "cores,tenant", "-chart", chart}, &out); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(chart)
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range questions {
		if !strings.Contains(out.String(), "| "+q.String()+" | ") || !strings.Contains(string(svg), q.String()) {
			t.Errorf("%s is missing from the table or the chart", q)
		}
	}
}

func TestAnswersThatDifferAreCaught(t *testing.T) {
	want := answer{"a": 100, "b": 50, "c": 10}
	topTwo := question{top: 2}
	if err := topTwo.agrees(answer{"a": 101, "b": 50}, want, 0.02); err != nil {
		t.Error(err)
	}
	for name, got := range map[string]answer{
		"a wrong value": {"a": 103, "b": 50}, "too few groups": {"a": 100}, "the wrong top": {"a": 100, "c": 10}, "an unknown group": {"a": 100, "d": 50},
	} {
		if topTwo.agrees(got, want, 0.02) == nil {
			t.Errorf("%s passed", name)
		}
	}
}
