package ogham

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hll"
)

// idRange is the ids from up to to, under one value of dimension "set".
type idRange struct{ set, from, to int }

// addRanges commits one segment to a table of metrics over the input "uid".
func addRanges(t *testing.T, s *Store, table string, exprs []query.Expr, ranges ...idRange) {
	t.Helper()
	tx := ok(s.Begin(table, Schema{Dimensions: []Dimension{{Name: "set", Kind: column.Long}}, Metrics: exprs}, TxOptions{}))
	for _, r := range ranges {
		uids := make([]int64, r.to-r.from)
		for i := range uids {
			uids[i] = int64(r.from + i)
		}
		noError(t, tx.AddBatch(t.Context(), new(column.Batch).Add(column.TimeName, column.Times(make([]int64, len(uids))...)).
			Add("set", column.Longs(slices.Repeat([]int64{int64(r.set)}, len(uids))...)).Add("uid", column.Longs(uids...))))
	}
	noError(t, tx.Commit(t.Context()))
}

func cell(t *testing.T, s *Store, q query.Query) any {
	t.Helper()
	result, err := s.Query(t.Context(), q)
	noError(t, err)
	return ok(result.Value(0, 0))
}

// built returns the sketch that a metric makes of some ids.
func built(t *testing.T, metric query.Expr, from, to int) Sketch {
	s := quiet(t, memfs.New())
	addRanges(t, s, "t", []query.Expr{metric.As("s")}, idRange{0, from, to})
	return cell(t, s, fromT.Select("s")).(Sketch)
}

func portable(sketch any) string { return string(ok(sketch.(Sketch).MarshalBinary())) }

func TestPitfallASmallerSketchThatLosesNothingShrinksNothing(t *testing.T) {
	empty := cell(t, tableOf(t, metrics(query.HLL("uid").Size(12).As("s")), []Row{{}}), fromT.Select("s"))
	for _, c := range []struct {
		small   any
		lgK, to int
	}{{built(t, query.HLL("uid").Size(8), 100_000, 100_003), 14, 100_003}, {empty, 15, 100_000}} {
		large, want := built(t, query.HLL("uid").Size(c.lgK), 0, 100_000), built(t, query.HLL("uid").Size(c.lgK), 0, c.to)
		for _, order := range [][]any{{c.small, large}, {large, c.small}} {
			s := tableOf(t, metrics(query.HLL("in").FromSketches().Size(c.lgK).As("s")), each("in", order[0]), each("in", order[1]))
			union := cell(t, s, fromT.Select(query.HLL("s"))).(hll.Sketch)
			wantEqual(t, union.LgK(), c.lgK)
			wantEqual(t, portable(union) == portable(want), true)
		}
	}
}

func TestPitfallEncodingsDoNotMix(t *testing.T) {
	schema := metrics(query.HLL("uid").Hashing(column.HashTyped).As("utf8"), query.HLL("uid").Hashing(column.HashTypedUTF16).As("utf16"))
	s := tableOf(t, schema, each("uid", "a", "é"))
	wantSays(t, errorOf(s.Query(t.Context(), fromT.Select(query.Union(query.HLL("utf8"), query.HLL("utf16"))))), `"utf8"`, `"utf16"`, "typed-utf16le")
	wantIs(t, put(t, s, "t", metrics(query.HLL("uid").Hashing(column.HashTypedUTF16).As("utf8")), Row{"uid": "a"}), ErrSchema)

	imported := tableOf(t, metrics(query.HLL("in").FromSketches().Hashing(column.HashTypedUTF16).As("s")), each("in", cell(t, s, fromT.Select("utf16"))))
	wantIs(t, put(t, imported, "t", metrics(query.HLL("uid").As("s")), Row{"uid": "a"}), ErrSchema)
	noError(t, put(t, imported, "t", metrics(query.HLL("uid").Hashing(column.HashTypedUTF16).As("s")), each("uid", "a", "é")...))
	wantWithin(t, cell(t, imported, fromT.Select(query.Estimate(query.HLL("s")))).(float64), 2, 1e-6)
}

func TestPitfallASketchWithAnotherSeed(t *testing.T) {
	sound := []byte(portable(built(t, query.Theta("uid"), 0, 5)))
	other := bytes.Clone(sound)
	other[6]++ // the seed's hash
	err := put(t, quiet(t, memfs.New()), "t", metrics(query.Theta("in").FromSketches().As("s")), each("in", sound, other)...)
	if bad, ok := errors.AsType[*column.RowError](err); !ok || bad.Row != 1 || bad.Column != "in" {
		t.Fatalf("got %v", err)
	}
	wantSays(t, err, "seed")
}

func TestPitfallSketchesAroundABlocksSize(t *testing.T) {
	s, want := quiet(t, memfs.New()), map[int64]string{}
	schema := Schema{Dimensions: []Dimension{{Name: "n", Kind: column.Long}}, Metrics: []query.Expr{query.Theta("in").FromSketches().As("s")}}
	for _, n := range []int{511, 512, 513, 1023, 1024, 1025, 8191, 8192, 8193} {
		want[int64(n)] = portable(built(t, query.Theta("uid"), n, 2*n))
		noError(t, put(t, s, "t", schema, Row{"n": n, "in": []byte(want[int64(n)])}))
	}
	for range 2 {
		rows := ok(Rows[struct {
			N int64
			S Sketch
		}](ok(s.Query(t.Context(), fromT))))
		wantEqual(t, len(rows), len(want))
		for _, row := range rows {
			wantEqual(t, portable(row.S) == want[row.N], true)
		}
		noError(t, errorOf(ok(s.Table("t")).Compact(t.Context(), CompactOptions{})))
	}
}

func TestPitfallAnswersDoNotDependOnWorkers(t *testing.T) {
	disk, n := memfs.New(), scaled(1_000_000)
	s := quiet(t, disk)
	exprs := []query.Expr{query.HLL("uid").Size(16).As("hll"), query.HyperUnique("uid").As("unique"), query.Theta("uid").Size(4096).As("theta"), query.Quantiles("uid").As("q")}
	for i := range 10 {
		addRanges(t, s, "t", exprs, idRange{i % 3, i * n / 10, (i + 1) * n / 10})
	}
	all := fromT.Select(query.HLL("hll"), query.HyperUnique("unique"), query.Theta("theta"), query.Quantile(query.Quantiles("q"), 0.6))
	cells := ok(ok(s.Query(t.Context(), all)).Values(0))
	for _, sketch := range cells[:3] {
		wantWithin(t, sketch.(Sketch).Estimate(), float64(n), 0.05)
	}
	wantWithin(t, cells[3].(float64), 0.6*float64(n), 1.0/30)
	eight := openAt(t, disk, memDir, Options{Workers: 8})
	for _, q := range []query.Query{all, all.GroupBy("set")} {
		want := ok(spellExactly(s.Query(t.Context(), q)))
		for range scaled(50) {
			wantEqual(t, ok(spellExactly(eight.Query(t.Context(), q))) == want, true)
		}
	}
}

func TestPitfallAMergeLeavesItsOperands(t *testing.T) {
	s := quiet(t, memfs.New())
	addRanges(t, s, "t", []query.Expr{query.Theta("uid").Size(1024).As("theta"), query.HLL("uid").As("hll")}, idRange{0, 0, 2000}, idRange{1, 2000, 9000})
	for _, all := range []query.Expr{query.Theta("theta"), query.HLL("hll")} {
		a, b := all.Where(query.Eq("set", 0)), all.Where(query.Eq("set", 1))
		cells := ok(ok(s.Query(t.Context(), fromT.Select(query.Union(a, b), query.Union(b, a), a))).Values(0))
		wantEqual(t, portable(cells[2]) == portable(cell(t, s, fromT.Select(a))), true)
		wantEqual(t, portable(cells[0]) == portable(cells[1]), true)
	}
}

func TestPitfallASmallOverlapHasWideBounds(t *testing.T) {
	onlyInFull(t)
	// As for 1,000 ids shared by sets of a million at size 4096, about four of the shared ones are retained.
	const trials, size, shared = 200, 4000, 64
	var ranges []idRange
	for i := range trials {
		ranges = append(ranges, idRange{2 * i, 2 * i * size, (2*i + 1) * size}, idRange{2*i + 1, (2*i+1)*size - shared, (2*i+2)*size - shared})
	}
	s := quiet(t, memfs.New())
	addRanges(t, s, "t", []query.Expr{query.Theta("uid").Size(256).As("s")}, ranges...)
	trial := query.Div("set", query.Lit(2))
	even := query.Eq(query.Mul(trial, query.Lit(2)), query.Col("set"))
	both := query.Intersect(query.Theta("s").Where(even), query.Theta("s").Where(query.Not(even)))
	covered, width := 0, 0.0
	for _, row := range ok(Rows[struct{ Bounds []float64 }](ok(s.Query(t.Context(), fromT.GroupBy(trial).Select(query.Bounds(both, 2).As("bounds")))))) {
		if width += row.Bounds[2] - row.Bounds[1]; row.Bounds[1] <= shared && shared <= row.Bounds[2] {
			covered++
		}
	}
	if covered < 0.92*trials || width/trials < shared {
		t.Errorf("%d of %d trials were covered, by bounds %.0f wide", covered, trials, width/trials)
	}
}

func TestPitfallErrorAtTheDefaultSizes(t *testing.T) {
	onlyInFull(t)
	const sets, size = 20, 100_000
	var ranges []idRange
	for i := range sets {
		ranges = append(ranges, idRange{i, i * size, (i + 1) * size})
	}
	s := quiet(t, memfs.New())
	addRanges(t, s, "t", []query.Expr{query.Theta("uid").As("theta"), query.HLL("uid").As("hll")}, ranges...)
	for name, standard := range map[string]float64{"theta": 1 / math.Sqrt(16384), "hll": 1.04 / math.Sqrt(4096)} {
		squares := 0.0
		for _, row := range ok(Rows[struct{ N float64 }](ok(s.Query(t.Context(), fromT.Select(query.Estimate(name).As("n")))))) {
			miss := row.N/size - 1
			squares += miss * miss
		}
		wantWithin(t, math.Sqrt(squares/sets), standard, 0.5)
	}
}
