package ogham

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// The store in testdata/format1 has every kind of column in every encoding, and format1.txt a digest
// of each column's cells. Both were written once, when the format was fixed. Never write them again:
// if a test here fails, then stores that users already have would be misread.
const (
	frozenStore  = "testdata/format1"
	frozenEvents = 3000
)

// frozenEvent returns one of the events that both of its tables were given.
func frozenEvent(i int) (time.Time, Row) {
	row := Row{
		"tenant": fmt.Sprint("t", i%3), "uid": i % 700, "amount": float64(i%50) / 4, "noise": math.Sqrt(float64(i)),
		"page": fmt.Sprintf("/a/path/that/is/long/enough/to/compress/%06d", i), "tags": []string{"a", "b", "", "é"}[:i%5],
		"n": int64(i-1000) << 50, "small": float32(i%7) / 10, "paid": i%2 == 0, "due": time.UnixMilli(int64(i%4) * 1e9),
	}
	if i%11 == 0 {
		row["n"], row["small"], row["paid"], row["due"], row["amount"] = nil, nil, nil, nil, nil
	}
	// Half of the events share the first hour, so that its sketches fill.
	return time.Date(2024, 2, 28, i%2*(i%40), 0, i%60, 0, time.UTC), row
}

// addFrozenEvents gives a table the fields that it reads.
func addFrozenEvents(t *testing.T, store *Store, name string) *Tx {
	tx, inputs := ok(store.Table(name)).Begin(), ok(store.Inspect(t.Context(), name)).Schema.Inputs()
	for i := range frozenEvents {
		at, event := frozenEvent(i)
		row := Row{}
		for _, input := range inputs {
			row[input] = event[input]
		}
		noError(t, tx.Add(at, row))
	}
	return tx
}

func digestCells(t *testing.T, store *Store) string {
	var text strings.Builder
	for _, table := range ok(store.Tables()) {
		result := ok(store.Query(t.Context(), query.From(table)))
		for i, field := range result.Fields {
			digest := sha256.New()
			for row := range result.Len() {
				cell := ok(result.Value(row, i))
				if sketch, is := cell.(Sketch); is {
					cell = ok(sketch.MarshalBinary())
				}
				fmt.Fprintf(digest, "%#v\n", cell)
			}
			fmt.Fprintf(&text, "%s.%s: %d of %s, %.16x\n", table, field.Name, result.Len(), field.Type, digest.Sum(nil))
		}
	}
	return text.String()
}

func TestFormat1IsReadWhole(t *testing.T) {
	if found := ok(Verify(t.Context(), frozenStore)); len(found.Faults) > 0 || found.Segments != 3 {
		t.Fatalf("%+v", found)
	}
	store := ok(Open(frozenStore, &Options{ReadOnly: true}))
	defer store.Close()
	if got, want := digestCells(t, store), string(ok(os.ReadFile(frozenStore+".txt"))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if position := ok(ok(store.Table("sketches")).Checkpoint("log")); position != "3000" {
		t.Errorf("the checkpoint is %q", position)
	}
}

// The same events again must add no id to any sketch, whatever has changed since in hashing or merging.
func TestFormat1TakesMoreRows(t *testing.T) {
	dir := t.TempDir()
	noError(t, os.CopyFS(dir, os.DirFS(frozenStore)))
	store := ok(Open(dir, nil))
	defer store.Close()
	totals := func() []any {
		q := query.From("sketches").Select(query.Sum("events"), query.Estimate(query.Theta("exact")))
		for _, sketch := range []query.Expr{query.Theta("theta"), query.HLL("hll"), query.Tuple("tuple"), query.HyperUnique("hyperunique")} {
			q = q.Select(query.Estimate(sketch))
		}
		return ok(ok(store.Query(t.Context(), q.Select(query.Cast(query.First("first"), column.String)))).Values(0))
	}
	before := totals()
	noError(t, addFrozenEvents(t, store, "sketches").Commit(t.Context()))
	ok(ok(store.Table("sketches")).Compact(t.Context(), CompactOptions{}))
	after := totals()
	if before[0] != int64(frozenEvents) || after[0] != int64(2*frozenEvents) || before[1] != 700.0 || fmt.Sprint(before[1:]) != fmt.Sprint(after[1:]) {
		t.Errorf("the totals went from %v to %v", before, after)
	}
}
