package split_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/split"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
)

const days = 6

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *ogham.Store {
	store := must(ogham.Open(t.TempDir(), nil))
	t.Cleanup(func() { store.Close() })
	tx := must(store.CreateTable("views", ogham.Schema{
		Partition: query.Day, Rollup: query.Day, Dimensions: ogham.Strings("show"),
		Metrics: []query.Expr{query.Count().As("events"), query.Theta("uid").As("viewers")},
	})).Begin()
	for i := range 3000 {
		check(t, tx.Add(time.Date(2024, 3, 1+i%days, 0, 0, 0, 0, time.UTC), ogham.Row{"show": fmt.Sprint("s", i%7), "uid": i % 1009}))
	}
	check(t, tx.Commit(t.Context()))
	return store
}

func outputTo(t *testing.T, text *bytes.Buffer) split.Output {
	return split.Output{Native: text, SQL: func(statement *sql.Statement) error {
		for row, err := range statement.Rows(t.Context()) {
			if err != nil {
				return err
			}
			text.Write(must(row.AppendArray(nil)))
		}
		return nil
	}}
}

func alone(t *testing.T, store *ogham.Store, q split.Query) string {
	var text bytes.Buffer
	if q.SQL != "" {
		check(t, outputTo(t, &text).SQL(must((&sql.Session{Store: store}).Prepare(t.Context(), q.SQL))))
	} else {
		check(t, native.Run(t.Context(), store, []byte(q.Native), &text))
	}
	return text.String()
}

// shared passes the plan and the partial results through bytes, and merges them backwards.
func shared(t *testing.T, store *ogham.Store, q split.Query, tasks int) (answer string, plan split.Plan) {
	check(t, json.Unmarshal(must(json.Marshal(must(split.NewPlan(t.Context(), store, q, tasks, time.Hour)))), &plan))
	partials := make([]*ogham.Partial, len(plan.Tasks))
	for task := range partials {
		partials[task] = new(ogham.Partial)
		check(t, partials[task].UnmarshalBinary(must(must(plan.Scan(t.Context(), store, task)).MarshalBinary())))
	}
	slices.Reverse(partials)
	var text bytes.Buffer
	check(t, plan.Merge(t.Context(), store, partials, outputTo(t, &text)))
	check(t, must(store.Job(plan.Job)).End())
	return text.String(), plan
}

func nativeQuery(kind, more string) split.Query {
	return split.Query{Native: fmt.Sprintf(`{"queryType": %q, "dataSource": "views", "intervals": "2024/2025", %s}`, kind, more)}
}

func TestAnswersEqualOneMachines(t *testing.T) {
	store := newStore(t)
	const viewers = `"aggregations": [{"type": "thetaSketch", "name": "n", "fieldName": "viewers", "size": 64}]`
	for q, segments := range map[split.Query]int{
		{SQL: "SELECT show, DS_THETA(viewers, 64), COUNT(DISTINCT __time), LATEST(show) FROM views GROUP BY 1 HAVING SUM(events) > 428"}: days,
		{SQL: "SELECT MAX(n) FROM (SELECT show, APPROX_COUNT_DISTINCT_DS_THETA(viewers) n FROM views GROUP BY 1)"}:                       days,
		{SQL: "SELECT __time, show FROM views ORDER BY events DESC LIMIT 9 OFFSET 2"}:                                                    days,
		{SQL: "SELECT __time, show FROM views ORDER BY __time DESC LIMIT 9"}:                                                             days,
		{SQL: "SELECT COUNT(*) FROM views WHERE __time >= '2024-03-05' AND __time < CURRENT_TIMESTAMP"}:                                  2,
		{SQL: "SELECT COUNT(*) FROM views WHERE __time < '2000-01-01'"}:                                                                  0,
		{SQL: "SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS"}:                                                                      0,
		{SQL: "EXPLAIN PLAN FOR SELECT show FROM views"}:                                                                                 0,
		{SQL: "SELECT 1"}: 0,
		{Native: `{"queryType": "timeBoundary", "dataSource": "absent"}`}:                                         0,
		nativeQuery("timeseries", viewers+`, "granularity": "six_hour"`):                                          days,
		nativeQuery("timeseries", viewers+`, "granularity": "day", "context": {"grandTotal": true}`):              0,
		nativeQuery("topN", viewers+`, "dimension": "show", "metric": "n", "threshold": 2, "granularity": "all"`): days,
		nativeQuery("groupBy", viewers+`, "dimensions": ["show"], "granularity": "week"`):                         days,
		nativeQuery("scan", `"limit": 20`):                                                                        days,
		nativeQuery("timeBoundary", `"bound": "maxTime"`):                                                         days,
		nativeQuery("segmentMetadata", `"merge": true`):                                                           0,
	} {
		want := alone(t, store, q)
		for _, tasks := range []int{1, 4, 100} {
			got, plan := shared(t, store, q, tasks)
			if got != want {
				t.Errorf("%v in %d tasks: got %s, want %s", q, tasks, got, want)
			}
			if n := len(plan.Tasks); len(slices.Concat(plan.Tasks...)) != segments || n != min(tasks, segments) {
				t.Errorf("%v in %d tasks: they are %v", q, tasks, plan.Tasks)
			}
		}
	}
}

func TestTheTasksReadEachRowOnce(t *testing.T) {
	store, q := newStore(t), split.Query{SQL: "SELECT * FROM views WHERE show <> 's1'"}
	plan := must(split.NewPlan(t.Context(), store, q, 4, time.Hour))
	want := alone(t, store, q)
	check(t, store.DropTable(t.Context(), "views"))
	var text bytes.Buffer
	for task := range plan.Tasks {
		check(t, plan.Read(t.Context(), store, task, outputTo(t, &text)))
	}
	if len(plan.Tasks) != 4 || text.String() != want {
		t.Errorf("%d tasks gave %d bytes, want %d", len(plan.Tasks), text.Len(), len(want))
	}
	plan.Tasks[0][0] = "other"
	if err := plan.Read(t.Context(), store, 0, outputTo(t, &text)); err == nil || !strings.Contains(err.Error(), "no segment") {
		t.Errorf("got %v", err)
	}
}

func TestAFaultyQueryStartsNoJob(t *testing.T) {
	store := newStore(t)
	_, err := split.NewPlan(t.Context(), store, split.Query{SQL: "INSERT INTO t SELECT * FROM views PARTITIONED BY DAY"}, 1, time.Hour)
	if !errors.Is(err, sql.ErrNotAllowed) {
		t.Errorf("got %v", err)
	}
	_, err = split.NewPlan(t.Context(), store, nativeQuery("timeseries", `"granularity": "all", "aggregations": [{"type": "HLLSketchMerge", "name": "n", "fieldName": "viewers"}]`), 1, time.Hour)
	if fault, ok := errors.AsType[*native.Error](err); !ok || !strings.HasPrefix(fault.Path, "aggregations[0]") {
		t.Errorf("got %v", err)
	}
	if jobs := must(store.Jobs()); len(jobs) > 0 {
		t.Errorf("there are %d jobs", len(jobs))
	}
}
