package infer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/ingest/infer"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

func open(t *testing.T) *ogham.Store {
	store, err := ogham.Open(t.TempDir(), &ogham.Options{NoAutoCompaction: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func file(t *testing.T, text string) []ingest.Source {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ingest.Files(path)
}

// plan also checks that each plan comes back from its spec.
func plan(t *testing.T, store *ogham.Store, r infer.Request, sources []ingest.Source) (ingest.Plan, error) {
	t.Helper()
	r.Plan.Table, r.Partition = "t", &query.All
	result, err := infer.Plan(t.Context(), store, r, sources)
	if err != nil {
		return ingest.Plan{}, err
	}
	text, err := spec.Write(result.Plan, nil)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	back, _ := spec.Parse(text)
	if back.Plan.Tx = result.Plan.Tx; fmt.Sprint(back.Plan) != fmt.Sprint(result.Plan) || !reflect.DeepEqual(names(back.Plan), names(result.Plan)) {
		t.Errorf("the plan\n%v\ncame back as\n%v", result.Plan, back.Plan)
	}
	return result.Plan, nil
}

func names(p ingest.Plan) (names []string) {
	for _, e := range append(p.Schema.Metrics, p.Schema.Derived...) {
		names = append(names, e.Name())
	}
	return names
}

func load(t *testing.T, store *ogham.Store, r infer.Request, text string) error {
	t.Helper()
	sources := file(t, text)
	p, err := plan(t, store, r, sources)
	if err == nil {
		_, err = ingest.Run(t.Context(), store, p, sources...)
	}
	return err
}

// answer returns the rows of a query, or else the error before it.
func answer(t *testing.T, store *ogham.Store, err error, q query.Query) string {
	t.Helper()
	if err != nil {
		return err.Error()
	}
	result, err := store.Query(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for row := range result.Len() {
		values, _ := result.Values(row)
		for _, value := range values {
			fmt.Fprintf(&text, "%T(%v) ", value, value)
		}
	}
	return strings.TrimSpace(text.String())
}

// many is more rows than any one batch holds.
func many(row string) string { return strings.Repeat(row+"\n", 30_000) }

func TestKindsAlterNothing(t *testing.T) {
	for values, want := range map[string]string{
		"1 -20 0":                        "int64(-20) int64(0) int64(1)",
		"7 007":                          "string(007) string(7)",
		"+353 1":                         "string(+353) string(1)",
		"1234567890123456789":            "int64(1234567890123456789)",
		"9234567890123456789 1":          "string(1) string(9234567890123456789)",
		"1234567890123456789 0.5":        "string(0.5) string(1234567890123456789)",
		"12E3 1":                         "string(1) string(12E3)",
		"1 2.50 1e-05":                   "float64(1e-05) float64(1) float64(2.5)",
		"0.30000000000000004":            "float64(0.30000000000000004)",
		"0.12345678901234567890123":      "string(0.12345678901234567890123)",
		"1 N/A":                          "string(1) string(N/A)",
		`1 "1,234"`:                      `:3: field "x": "1,234" depends on the decimal mark: give --decimal`,
		`"1,234" word`:                   "string(1,234) string(word)",
		strings.Repeat("1 ", 4e4) + "01": "string(01) string(1)",
	} {
		store := open(t)
		err := load(t, store, infer.Request{}, "time,x\n2024-03-01,"+strings.ReplaceAll(values, " ", "\n2024-03-01,"))
		if got := answer(t, store, err, query.From("t").GroupBy("x").OrderBy(query.Asc("x"))); got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%.60s: got %s, want %s", values, got, want)
		}
	}
}

func TestTimes(t *testing.T) {
	for values, want := range map[string]string{
		"2024-03-04 10:30:00 UTC":            "2024-03-04T10:30",
		"1709548200":                         "2024-03-04T10:30",
		"1709548200.5":                       "2024-03-04T10:30",
		"1709548200000":                      "2024-03-04T10:30",
		"1709548200000000":                   "2024-03-04T10:30",
		"1709548200000000000":                "2024-03-04T10:30",
		"20240304":                           "2024-03-04T00:00",
		"2024/03/04 10:30":                   "2024-03-04T10:30",
		"4 Mar 2024":                         "2024-03-04T00:00",
		`"March 4, 2024 1:30 PM"`:            "2024-03-04T13:30",
		"04/Mar/2024:11:30:00 +0100":         "2024-03-04T10:30",
		"03/04/2024\n03/13/2024":             "2024-03-04T00:00",
		many("03/04/2024") + "13/04/2024":    "2024-04-03T00:00",
		"03/04/2024\n05/04/2024":             `:2: field "time": "03/04/2024" is ambiguous, and no other row settles it: give --time-format 'd/M/yyyy' or --time-format 'M/d/yyyy'`,
		"13/04/2024\n04/13/2024":             `:3: field "time": "04/13/2024" is not a timestamp of the form "d/M/yyyy"`,
		"2024030410":                         "give --time-format 'posix' or --time-format 'yyyyMMddHH'",
		many("1709548200") + "1709548200000": `:30002: field "time": "1709548200000" is an unlikely time`,
		many("1709548200000") + "1709548200": `:30002: field "time": "1709548200" is an unlikely time`,
		many("2024-03-04") + "1709548200":    `:30002: field "time": "1709548200" is not an ISO 8601 timestamp`,
		"45355":                              "is no usual way to write a time: give --time-format",
	} {
		store := open(t)
		got := ""
		if err := load(t, store, infer.Request{}, "time\n"+values); err != nil {
			got = err.Error()
		} else if table, err := store.Inspect(t.Context(), "t"); err == nil {
			got = calendar.FormatISO(table.Span.Start, nil)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.40q: got %s, want %s", values, got, want)
		}
	}
}

func TestRequests(t *testing.T) {
	const day = "2024-03-01"
	metric := func(text string) infer.Request { return infer.Request{Metrics: []string{text}} }
	marked := func(mark ingest.DecimalMark) infer.Request {
		return infer.Request{Metrics: []string{"m=sum(a * 2)"}, Plan: ingest.Plan{Decimal: mark}}
	}
	nulled := infer.Request{Metrics: []string{"m=sum(a * 2)"}, Plan: ingest.Plan{Format: input.Format{Nulls: []string{"N/A"}}}}
	for name, c := range map[string]struct {
		infer.Request
		text, want string
	}{
		"whole sum":       {metric("m=sum(a)"), "t,a\n@,9007199254740993\n@,2", "int64(9007199254740995)"},
		"late fraction":   {metric("m=sum(a)"), "t,a\n" + many("@,1") + "@,0.5", "float64(30000.5)"},
		"declared long":   {metric("m=sum(a, type=long)"), "t,a\n@,1.0\n@,0.5", `:3: field "a": 0.5 is not a whole number`},
		"division":        {metric("m=sum(a / b)"), "t,a,b\n@,1,2", "float64(0.5)"},
		"comparison":      {metric("m=count() where a > b"), "t,a,b\n@,10,9\n@,9,10\n@,100,20", "int64(2)"},
		"no number":       {metric("m=sum(coalesce(a, 0) * 2)"), "t,a\n@,1\n@,N/A", `:3: field "a": "N/A" is not a number`},
		"null text":       {nulled, "t,a\n@,1\n@,N/A", "int64(2)"},
		"thousands":       {marked(""), "t,a\n@,\"1,234\"", "give --decimal point or --decimal comma"},
		"points":          {marked(""), "t;a\n@;1.234", "give --decimal point or --decimal comma"},
		"plain points":    {marked(""), "t;a\n@;1.234\n@;0.5", "float64(3.468)"},
		"decimal point":   {marked(ingest.DecimalPoint), "t,a\n@,\"1,234\"", "int64(2468)"},
		"decimal comma":   {marked(ingest.DecimalComma), "t;a\n@;1.234,5\n@;1 000", "float64(4469)"},
		"the wrong mark":  {marked(ingest.DecimalComma), "t;a\n@;1.5", `"1.5" is not a number with a decimal comma`},
		"header's case":   {infer.Request{Metrics: []string{"m=sum(a)"}, Where: "b <> 'x'"}, "T, A ,B\n@,1,x\n@,2,y", "int64(2)"},
		"nested":          {metric("m=sum(order.total)"), `[{"t":"@","order":{"total":2}},{"t":"@","order":null}]`, "int64(2)"},
		"key's case":      {metric("m=sum(a)"), `{"t":"@","A":2}`, "int64(2)"},
		"derived":         {infer.Request{Derived: []string{"d=a + 1", "k=TIME_FLOOR(__time, 'P1M', NULL, 'Asia/Tokyo')"}, Metrics: []string{"m=sum(d)"}}, "t,a\n@,1", "int64(2)"},
		"misspelt":        {metric("m=sum(prise)"), "t,price\n@,1", `no file has the field "prise"; did you mean "price"?`},
		"two times":       {metric("m=count()"), "sent,read\n@,@", `["sent" "read"] all hold times: name the events' own with --time`},
		"ids are no time": {metric("m=count()"), "id\n1709548200", "no field seems to hold the time"},
		"no header":       {metric("m=count()"), "@,1\n@,2", "name the columns with --columns"},
		"stray sketches":  {metric("m=count()"), "t,s\n@,AQMDAAA6zJP+c6VZ3zGrfw==", "holds theta sketches"},
	} {
		store := open(t)
		err := load(t, store, c.Request, strings.ReplaceAll(c.text, "@", day))
		if got := answer(t, store, err, query.From("t").Select(query.Sum("m"))); got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestALaterFileMustFitTheTable(t *testing.T) {
	store := open(t)
	first := infer.Request{Derived: []string{"twice=n * 2"}, Metrics: []string{"m=sum(twice)", "users=theta(uid)"}}
	if err := load(t, store, first, "time,k,x,n,uid\n2024-03-01,1,0.5,1,42\n"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"time,k,x,n,uid\n2024-03-02,1,1,1.5,42":                `field "n": 1.5 is not a whole number`,
		"time,k,x,n,uid\n2024-03-02,1.5,1,1,42":                `field "k": 1.5 is not a whole number`,
		"time,k,x,n,uid\n2024-03-02,007,1,1,42":                `field "k": 007 would be altered`,
		"time,k,x,n,uid\n2024-03-02,1,1234567890123456789,1,4": `field "x": a double would round 1234567890123456789`,
		"time,k,x,count,uid\n2024-03-02,1,1,1,42":              "--rename OLD=NEW",
	} {
		if err := load(t, store, infer.Request{}, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	for _, text := range []string{"time,k,x,n,uid\n", "UID,n,time\n42.0,2,2024-03-02", `{"time":"2024-03-03","n":3,"uid":42.0}`} {
		if err := load(t, store, infer.Request{}, text); err != nil {
			t.Fatal(err)
		}
	}
	q := query.From("t").Select(query.Sum("m"), query.Sum("events"), query.Estimate(query.Theta("users")))
	if got := answer(t, store, nil, q); got != "int64(12) int64(3) float64(1)" {
		t.Error(got)
	}
}

func TestLogsOfUnevenShape(t *testing.T) {
	const flat, nested = `{@,"log.level":"a"}`, `{@,"log":{"level":"b"}}`
	apart := infer.Request{Plan: ingest.Plan{Format: input.Format{Paths: map[string]input.Path{"inner": {{Key: "log"}, {Key: "level"}}}}}}
	for name, c := range map[string]struct {
		infer.Request
		text, want string
	}{
		"flat, then nested":  {text: flat + nested, want: `field "log.level": this is the name both of a key and of a nested value`},
		"nested, then flat":  {text: nested + flat, want: `field "log.level": this is the name both of a key and of a nested value`},
		"named apart":        {apart, flat + nested, "<nil>(<nil>) string(a)"},
		"one of them null":   {text: `{@,"log.level":null}` + nested, want: "<nil>(<nil>) string(b)"},
		"a list left empty":  {text: `{@,"log.level":"a","items":[]}{@,"log.level":"b","items":[{"n":1}]}`, want: "string(a) string(b)"},
		"a second time":      {text: `{@,"log.level":"a","event":{"created":"2024-03-02"}}`, want: "string(a)"},
		"no record is sound": {text: `{@,"log.level":NaN}`, want: `:1: field "log.level": not valid JSON`},
	} {
		store := open(t)
		err := load(t, store, c.Request, strings.ReplaceAll(c.text, "@", `"@timestamp":"2024-03-01"`))
		got := answer(t, store, err, query.From("t").GroupBy("log.level").OrderBy(query.Asc("log.level")))
		if got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
