package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

// answer holds each group's value, by its keys joined with spaces. A day is written 2026-01-31.
type answer map[string]float64

// nativeAnswer reads the result of a timeseries, groupBy or topN query.
func nativeAnswer(q question, result []byte) (answer, error) {
	var entries []struct {
		Timestamp     string
		Event, Result json.RawMessage
	}
	if err := json.Unmarshal(result, &entries); err != nil {
		return nil, fmt.Errorf("%w in %.200s", err, result)
	}
	found := answer{}
	for _, entry := range entries {
		text := string(entry.Event) + string(entry.Result)
		if !strings.HasPrefix(text, "[") {
			text = "[" + text + "]"
		}
		var rows []object
		if err := json.Unmarshal([]byte(text), &rows); err != nil {
			return nil, err
		}
		for _, row := range rows {
			row[byDay], _, _ = strings.Cut(entry.Timestamp, "T")
			keys := make([]string, len(q.by))
			for i, name := range q.by {
				keys[i] = fmt.Sprint(row[name])
			}
			value, ok := row["value"].(float64)
			if !ok {
				return nil, fmt.Errorf("no value in %v", row)
			}
			found[strings.Join(keys, " ")] = value
		}
	}
	return found, nil
}

// agrees checks that got has as many groups as it should, and that each is within a tolerance of want's.
// For a top ten, want may hold every group.
func (q question) agrees(got, want answer, tolerance float64) error {
	groups, lowest := len(want), math.Inf(1)
	if q.top > 0 {
		groups = min(groups, q.top)
	}
	if len(got) != groups {
		return fmt.Errorf("%d groups, want %d", len(got), groups)
	}
	for key, value := range got {
		if expected, ok := want[key]; !ok || math.Abs(value-expected) > tolerance*expected {
			return fmt.Errorf("group %q has %v, want %v within %.3g%%", key, value, expected, 100*tolerance)
		}
		lowest = min(lowest, value)
	}
	for key, expected := range want {
		if _, ok := got[key]; !ok && expected*(1-tolerance) > lowest {
			return fmt.Errorf("group %q, with %v, is missing from the top", key, expected)
		}
	}
	return nil
}
