package fuzz

import (
	"encoding/json"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/analysis/request"
	"github.com/ogham/ogham/query"
)

// FuzzAnalysisTimes gives any period, zone and interval to sampled sketches. A question is either
// refused, or answered with parts that lie within their wholes.
func FuzzAnalysisTimes(f *testing.F) {
	store, err := ogham.Open(f.TempDir(), nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { store.Close() })
	tx, err := store.Begin("t", ogham.Schema{
		Partition: query.Year, Metrics: []query.Expr{query.Theta("id").Size(16).As("theta"), query.HLL("id").As("hll")},
	}, ogham.TxOptions{})
	for i := 0; i < 400 && err == nil; i++ {
		err = tx.Add(time.Date(2024, 3, 1, i*i/200, 0, 0, 0, time.UTC), ogham.Row{"id": strconv.Itoa(i * i % 151)})
	}
	if err != nil || tx.Commit(f.Context()) != nil {
		f.Fatal("cannot load the table: ", err)
	}
	f.Add("day", "America/New_York", "2024-03-05T12/P9D", "2024-03-02", 3)
	f.Add("P9000Y", "+05:45", "", "", 10000)
	f.Add("P900Y", "", "", "-9999", 10000)
	f.Add("P1M1DT1H", "", "P1Y/2024-03-20", "", 2)
	f.Fuzz(func(t *testing.T, period, zone, interval, since string, window int) {
		answered := func(answer any, err error) bool {
			if _, refused := errors.AsType[*analysis.Error](err); refused {
				return false
			}
			if _, unwritten := json.Marshal(answer); err != nil || unwritten != nil {
				t.Fatal(err, unwritten)
			}
			return true
		}
		within := func(part, whole float64) {
			if part < 0 || part > whole {
				t.Fatalf("%v is not within %v", part, whole)
			}
		}
		scope := request.Scope{Table: "t", Zone: zone, Interval: interval}
		for _, scope.IDs = range []string{"hll", "theta"} {
			if trend, err := (request.Uniques{Scope: scope, Period: period, Since: since, Window: window}).Run(t.Context(), store); answered(trend, err) {
				for _, p := range trend.Points {
					within(p.IDs.Value, p.Cumulative.Value)
				}
			}
		}
		if triangle, err := (request.Retention{Scope: scope, Period: period, Since: since}).Run(t.Context(), store); answered(triangle, err) {
			for _, cohort := range triangle.Cohorts {
				for _, back := range cohort.Returns {
					within(back.IDs.Value, cohort.Size.Value)
					within(back.Share.Upper, 1)
				}
			}
		}
	})
}
