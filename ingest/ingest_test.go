package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

func sales() ingest.Plan {
	return ingest.Plan{Table: "sales", Time: ingest.Time{Field: "at"}, Schema: ogham.Schema{
		Rollup: query.Day, Dimensions: ogham.Strings("shop"),
		Metrics: []query.Expr{query.Count().As("events"), query.LongSum("n").As("n"), query.Theta("uid").As("buyers")},
	}}
}

const (
	header = "at,shop,n,uid\n"
	sound  = header + "2024-03-01,a,1,u1\n2024-03-01T10:00,a,2,u2\n2024-03-02,b,4,u1\n"
)

func csv(text string) ingest.Source {
	return ingest.Source{Name: "in.csv", Reader: strings.NewReader(text)}
}

func open(t *testing.T) (store *ogham.Store, dir string) {
	dir = t.TempDir()
	store, err := ogham.Open(dir, &ogham.Options{NoAutoCompaction: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store, dir
}

func run(t *testing.T, store *ogham.Store, plan ingest.Plan, sources ...ingest.Source) *ingest.Report {
	t.Helper()
	report, err := ingest.Run(t.Context(), store, plan, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func expectRows(t *testing.T, store *ogham.Store, q query.Query, want string) {
	t.Helper()
	result, err := store.Query(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	var rows [][]any
	for row := range result.Len() {
		values, _ := result.Values(row)
		rows = append(rows, values)
	}
	if got := fmt.Sprint(rows); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

var totals = query.From("sales").Select(query.Sum("events"), query.Sum("n"), query.Estimate(query.Theta("buyers")))

func fileNames(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestFormatsShareOneCommit(t *testing.T) {
	store, _ := open(t)
	report := run(t, store, sales(), csv(sound), ingest.Source{Name: "more.json", Reader: strings.NewReader(`{"at": 1709337600000, "n": 8, "uid": "u3"}`)})
	expectRows(t, store, totals, "[[4 15 3]]")
	if want := []ingest.Absence{{Source: "more.json", Fields: []string{"shop"}}}; report.Records != 4 || report.Rows != 3 || !reflect.DeepEqual(report.Absent, want) {
		t.Errorf("got %+v", report)
	}
}

func TestAFaultNamesItsPlaceAndChangesNothing(t *testing.T) {
	store, dir := open(t)
	run(t, store, sales(), csv(sound))
	before := fileNames(t, dir)
	const good = "2024-04-01,a,1,u9\n"
	for text, want := range map[string]string{
		header + good + "2024-04-01,a,many,u9\n":                           `in.csv:3: field "n": `,
		header + good + "April,a,1,u9\n":                                   `in.csv:3: field "at": `,
		header + good + ",a,1,u9\n":                                        `in.csv:3: field "at": the event has no time`,
		header + "1\x012,a,1,u9\n":                                         `in.csv:2: field "at": `,
		header + good + "2024-04-01,a,many,u9\nApril,a,1,u9\n1,2,3,4,5\n":  `in.csv:3: field "n": `,
		header + good + "1,2,3,4,5\n2024-04-01,a,many,u9\n":                `in.csv:3: `,
		header + strings.Repeat(good, 40_000) + "2024-04-01,\"a\nb\",x,\n": `in.csv:40002: field "n": `,
		"at,shop,n,user\n" + good:                                          `in.csv:1: field "uid": the header lacks it`,
		"time,shop,n,uid\n" + good:                                         `in.csv:1: field "at": the header lacks it`,
	} {
		_, err := ingest.Run(t.Context(), store, sales(), csv(header+"2024-05-01,z,1,u8\n"), csv(text))
		if _, placed := errors.AsType[*input.Error](err); !placed || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.100q: got %v, want %s", text, err, want)
		}
	}
	expectRows(t, store, totals, "[[3 7 2]]")
	if after := fileNames(t, dir); !reflect.DeepEqual(before, after) {
		t.Errorf("the files were %q, and are %q", before, after)
	}
}

func TestBadRowsAreSkippedOnlyAsFarAsAllowed(t *testing.T) {
	text := header + strings.Repeat("2024-03-01,a,1,u1\n2024-03-01,a,x,u2\nnever,a,1,u3\n1,2,3,4,5\n2024-03-02,b,2,u4\n", 500)
	store, _ := open(t)
	plan := sales()
	plan.MaxBadRows = 1499
	if _, err := ingest.Run(t.Context(), store, plan, csv(text)); err == nil || !strings.HasPrefix(err.Error(), "in.csv:2500: ") {
		t.Errorf("got %v", err)
	}
	plan.MaxBadRows++
	report := run(t, store, plan, csv(text))
	expectRows(t, store, totals, "[[1000 1500 2]]")
	var lines []int64
	for _, fault := range report.FirstBad {
		lines = append(lines, fault.Line)
	}
	if report.Records != 2500 || report.BadRows != 1500 || fmt.Sprint(lines) != "[3 4 5 8 9]" {
		t.Errorf("got %+v, with faults on lines %d", report, lines)
	}
}

func TestAMetricNeedsASourceEvenWhenSkipping(t *testing.T) {
	store, _ := open(t)
	plan := sales()
	plan.MaxBadRows = math.MaxInt64
	plan.Schema.Derived = []query.Expr{query.Call("coalesce", query.Col("user"), query.Col("guest")).As("uid")}
	jsonl := func(text string) ingest.Source {
		return ingest.Source{Name: "in.json", Reader: strings.NewReader(text)}
	}
	for text, want := range map[string]string{
		`{"at": 1, "n": 1, "uid": "u"}`: `in.json: no record has any of the fields ["user" "guest"], which metric "buyers" is made from`,
		`{"at": 1, "user": "u"}`:        `in.json: field "n": no record has this field`,
	} {
		if _, err := ingest.Run(t.Context(), store, plan, jsonl(text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	run(t, store, plan, jsonl(`{"at": 1, "n": 1, "guest": "u"}`))
	expectRows(t, store, totals, "[[1 1 1]]")
}

func TestTimeZoneAndDefault(t *testing.T) {
	store, _ := open(t)
	plan := sales()
	plan.Schema.Rollup, plan.Time = query.Granularity{}, ingest.Time{Field: "at", Format: "dd/MM/yyyy", Zone: "Asia/Tokyo", Default: new(int64(5000))}
	run(t, store, plan, csv(header+"02/01/1970,a,1,u\n,b,1,u\n"))
	expectRows(t, store, query.From("sales").GroupBy("shop").Select(query.Min(query.Add(query.Time(), 0))), "[[a 54000000] [b 5000]]")
}

func TestRepeatsIntervalsAndReplacement(t *testing.T) {
	store, _ := open(t)
	const march1, day = 1709251200000, 86_400_000
	only := func(n int64, mode ogham.Mode) ingest.Plan {
		plan := sales()
		plan.Tx = ogham.TxOptions{Mode: mode, Intervals: []query.Interval{{Start: march1 + n*day, End: march1 + (n+1)*day}}}
		return plan
	}
	if report := run(t, store, only(0, ogham.Append), csv(sound)); report.Events != 2 || report.Skipped != 1 {
		t.Errorf("got %+v", report)
	}
	run(t, store, only(1, ogham.Append), csv(sound))
	_, err := ingest.Run(t.Context(), store, sales(), csv(sound))
	if _, repeated := errors.AsType[*ogham.RepeatError](err); !repeated {
		t.Errorf("got %v", err)
	}
	for _, text := range []string{"", header, header + "2024-03-09,a,1,u1\n"} {
		if _, err := ingest.Run(t.Context(), store, only(0, ogham.ReplaceIntervals), csv(text)); err == nil || !strings.Contains(err.Error(), "no events") {
			t.Errorf("%q: got %v", text, err)
		}
	}
	expectRows(t, store, totals, "[[3 7 2]]")
	if report := run(t, store, only(0, ogham.ReplaceIntervals), csv(header+"2024-03-01,c,10,u1\n")); report.RemovedRows != 1 {
		t.Errorf("got %+v", report)
	}
	expectRows(t, store, totals, "[[2 14 1]]")
}

func TestDiscoveryReadsAStreamTwiceAndLeavesNoCopy(t *testing.T) {
	store, _ := open(t)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	plan := sales()
	plan.Discover, plan.Exclude = true, []string{"secret"}
	run(t, store, plan, csv("at,n,uid,till,secret\n1,1,u,t1,x\n"), ingest.Source{Name: "more", Reader: strings.NewReader(`{"at": 2, "n": 1, "uid": "u", "card": true}`)})
	fields, err := store.Describe(query.From("sales"))
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	if fmt.Sprint(names) != "[__time shop till card events n buyers]" || len(fileNames(t, scratch)) > 0 {
		t.Errorf("got columns %q (%v), and files %q", names, err, fileNames(t, scratch))
	}
	expectRows(t, store, query.From("sales").GroupBy("till", "card"), "[[<nil> true] [t1 <nil>]]")
}

func TestCancellationDoesNotWaitForAStream(t *testing.T) {
	for _, discover := range []bool{false, true} {
		store, _ := open(t)
		ctx, cancel := context.WithCancel(t.Context())
		stream, feed := io.Pipe()
		go func() {
			fmt.Fprint(feed, sound)
			cancel()
		}()
		plan := sales()
		plan.Discover = discover
		_, err := ingest.Run(ctx, store, plan, ingest.Source{Name: "in.csv", Reader: stream})
		feed.Close()
		if tables, _ := store.Tables(); !errors.Is(err, context.Canceled) || len(tables) > 0 {
			t.Errorf("got %v, and tables %q", err, tables)
		}
	}
}

func TestADerivedTimeMayStartFromSeconds(t *testing.T) {
	store, _ := open(t)
	plan := sales()
	plan.Schema.Derived = []query.Expr{query.Call("mul", query.Time(), query.Lit(1000)).As("__time")}
	run(t, store, plan, csv(header+"1709287200,a,1,u1\n"))
	expectRows(t, store, query.From("sales").Select(query.Time()), "[[2024-03-01 00:00:00 +0000 UTC]]")
}
