package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	before, found, after := complete([]string{"viewers", "views", "views", "show", "view\x1b[2J"}, "é VIE x", 5)
	if got := fmt.Sprintf("%q %q %q", before, found, after); got != `"é " ["viewers" "views"] " x"` {
		t.Error(got)
	}
}

func TestALongTableStreamsEveryRow(t *testing.T) {
	var out, errs bytes.Buffer
	text := "VALUES " + strings.Repeat("1, ", measuredRows+1) + "12345678"
	if status := run(newConsole(t.Context(), nil, &out, &errs), []string{"sql", t.TempDir(), text}); status != 0 {
		t.Fatal(&errs)
	}
	if want := "EXPR$0\n------\n" + strings.Repeat("     1\n", measuredRows+1) + "12345678\n(1,002 rows)\n"; out.String() != want {
		t.Errorf("got %d bytes, want %d", out.Len(), len(want))
	}
}

func TestHistoryKeepsWhatAStatementMeans(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT '--'\nFROM t;\n":       "SELECT '--' FROM t;",
		"SELECT 'a\nb'\nFROM t;\n":     "SELECT 'a|b' FROM t;",
		"SELECT\n1 -- one\nFROM\nt;\n": "SELECT 1 -- one|FROM t;",
	} {
		if got := strings.Join(historyLines(text), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
