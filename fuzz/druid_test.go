package fuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
)

func druidTestdata(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "druid", "native", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// druidQuestions returns the questions of a file of Druid's recorded answers.
func druidQuestions(t testing.TB, name string) (questions []string) {
	for line := range strings.Lines(string(druidTestdata(t, name))) {
		if question, _, isCase := strings.Cut(line, " => "); isCase {
			questions = append(questions, question)
		}
	}
	return questions
}

func druidOpen(t testing.TB) *ogham.Store {
	store, err := ogham.Open(t.TempDir(), &ogham.Options{Workers: 1, QueryBudget: 64 << 20, IngestBudget: 64 << 20, NoAutoCompaction: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func druidEvents(t testing.TB) *ogham.Store {
	parsed, err := spec.Parse(druidTestdata(t, "events.spec.json"))
	if err != nil {
		t.Fatal(err)
	}
	store := druidOpen(t)
	if _, err := ingest.Run(t.Context(), store, parsed.Plan, ingest.Source{Name: "events", Reader: bytes.NewReader(druidTestdata(t, "events.jsonl"))}); err != nil {
		t.Fatal(err)
	}
	return store
}

// druidAsk checks that a query gives valid JSON, or else an error that does not blame a sound store.
func druidAsk(t *testing.T, store *ogham.Store, query []byte) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	var out bytes.Buffer
	err := native.Run(ctx, store, query, &out)
	_, refused := errors.AsType[*native.Error](err)
	if err == nil && !json.Valid(out.Bytes()) || refused && out.Len() > 0 || errors.Is(err, ogham.ErrCorrupt) {
		t.Fatalf("%s\ngave %v and %.300s", query, err, out.Bytes())
	}
}

func FuzzNativeQuery(f *testing.F) {
	const rows = `{"dataSource":"events","intervals":"2024/2025",`
	for _, query := range druidQuestions(f, "queries.txt") {
		f.Add([]byte(rows + query[1:]))
	}
	for _, filter := range druidQuestions(f, "filters.txt") {
		f.Add([]byte(rows + `"queryType":"scan","filter":` + filter + "}"))
	}
	store := druidEvents(f)
	f.Fuzz(func(t *testing.T, query []byte) { druidAsk(t, store, query) })
}

// FuzzDruidExpression runs an expression as a value, a filter and a key.
func FuzzDruidExpression(f *testing.F) {
	for _, expression := range druidQuestions(f, "expressions.txt") {
		f.Add(expression)
	}
	store := druidEvents(f)
	f.Fuzz(func(t *testing.T, expression string) {
		quoted, _ := json.Marshal(expression)
		for _, use := range []string{
			`"queryType":"scan","columns":["v"]`,
			`"queryType":"scan","columns":["id"],"filter":{"type":"expression","expression":"v"}`,
			`"queryType":"groupBy","granularity":"all","dimensions":["v"]`,
		} {
			druidAsk(t, store, fmt.Appendf(nil, `{"dataSource":"events","intervals":"2024/2025",
				"virtualColumns":[{"type":"expression","name":"v","expression":%s}],%s}`, quoted, use))
		}
	})
}

// FuzzSpec checks that a spec is refused with a place, or else ingests any data all or not at all,
// accounting for every record. The spec's own input source is never opened.
func FuzzSpec(f *testing.F) {
	f.Add(druidTestdata(f, "events.spec.json"), druidTestdata(f, "events.jsonl"))
	f.Add([]byte(`{"dataSource":"t","timestampSpec":{"column":"at","format":"yyyyMMdd","missingValue":"2020"},
		"transformSpec":{"transforms":[{"type":"expression","name":"b","expression":"upper(a) + b"}],"filter":{"type":"not","field":{"type":"null","column":"a"}}},
		"metricsSpec":[{"type":"HLLSketchBuild","name":"u","fieldName":"b","lgK":4},{"type":"longLast","name":"n","fieldName":"n"}],
		"granularitySpec":{"segmentGranularity":"month","queryGranularity":"day","intervals":["2020/2030"]}}`), []byte("at,a,b,n\n20240101,x,y,1\n,z,,2\n20240102,,w,3\n"))
	f.Add([]byte(`{"dataSchema":{"dataSource":"t","timestampSpec":{},"dimensionsSpec":{"dimensions":["a",{"type":"long","name":"deep"}]}},
		"ioConfig":{"inputFormat":{"type":"json","flattenSpec":{"fields":[{"type":"path","name":"deep","expr":"$.b.c[0]"}]}}},"tuningConfig":{"maxParseExceptions":2}}`),
		[]byte(`{"timestamp":1,"a":["x","y"],"b":{"c":[4]}}`+"\n"+`{"timestamp":"no"}`))
	f.Fuzz(func(t *testing.T, text, data []byte) {
		parsed, err := spec.Parse(text)
		if err != nil {
			if _, placed := errors.AsType[*spec.Error](err); !placed {
				t.Fatalf("%v has no place", err)
			}
			return
		}
		store := druidOpen(t)
		report, err := ingest.Run(t.Context(), store, parsed.Plan, ingest.Source{Name: "data", Reader: bytes.NewReader(data)})
		if err != nil {
			if tables, unread := store.Tables(); unread != nil || len(tables) > 0 {
				t.Fatalf("after %v the store has %q (%v)", err, tables, unread)
			}
			return
		}
		if report.Records != report.Events+report.Skipped+report.BadRows {
			t.Fatalf("the records do not add up: %+v", report)
		}
		table, _ := json.Marshal(parsed.Plan.Table)
		if err := native.Run(t.Context(), store, fmt.Appendf(nil, `{"queryType":"scan","dataSource":%s,"intervals":"0000/9999"}`, table), new(bytes.Buffer)); err != nil {
			t.Fatalf("the table cannot be read: %v", err)
		}
	})
}
