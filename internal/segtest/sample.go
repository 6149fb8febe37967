// Package segtest makes segments for tests: with every type of column, and with damage that their
// checksums do not show.
package segtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// Sample returns seeded rows in order of time, with a column for every type and encoding. Time is
// run-length coded when the seed is even and there are enough rows.
func Sample(seed uint64, rows int) (*column.Batch, segment.Meta) {
	g := generator{rand.New(rand.NewPCG(seed, 0)), rows}
	at, pause := int64(1767225600000), []int{40, 2}[seed%2]
	batch := new(column.Batch).Add(column.TimeName, g.integers(column.Time, func(int) int64 {
		if g.IntN(pause) == 0 {
			at += 1000 * g.Int64N(5)
		}
		return at
	}))
	g.addStrings(batch)
	g.addNumbers(batch)
	batch.Add("hashes", g.sketches(column.SketchType{Family: "a", Size: 16, EntryBytes: 8, Hashing: column.HashText}, true))
	batch.Add("coupons", g.sketches(column.SketchType{Family: "b", Size: 12, EntryBytes: 4, Format: "HLL_4"}, true))
	batch.Add("tuples", g.sketches(column.SketchType{Family: "c", EntryBytes: 8, Width: 3, Spellings: column.SpeltText}, true))
	batch.Add("samples", g.sketches(column.SketchType{Family: "d", Size: 128, Width: 1}, false))
	batch.Add("recurring", g.recurring(g.sketches(column.SketchType{Family: "a", Size: 16, EntryBytes: 8}, true)))
	return batch, segment.Meta{
		Rollup: query.Second.In("Europe/Dublin").From(-1000), RolledUp: true,
		Partition:   query.Interval{Start: 1767225600000, End: at + 1},
		SortedBy:    []string{column.TimeName},
		Dimensions:  []string{"sorted", "skewed", "rare", "tags", "long"},
		Aggregators: map[string]string{"hashes": "theta", "first": "first"},
	}
}

type generator struct {
	*rand.Rand
	rows int
}

func (g generator) addStrings(batch *column.Batch) {
	skewed := func(int) string { return fmt.Sprint("s", int(40*math.Pow(g.Float64(), 6))) }
	batch.Add("sorted", g.strings(func(row int) string { return fmt.Sprintf("%03d", 3*row/g.rows) }))
	batch.Add("skewed", g.withNulls(g.strings(skewed)))
	batch.Add("rare", g.strings(func(int) string { return fmt.Sprint("https://example.com/é/", g.IntN(g.rows)) }))
	batch.Add("tags", g.lists(func(g generator) *column.Vector { return g.withNulls(g.strings(skewed)) }))
	batch.Add("note", g.withStamps(g.withNulls(g.strings(func(int) string { return []string{"", "\x00", "\xff"}[g.IntN(3)] }))))
}

func (g generator) addNumbers(batch *column.Batch) {
	odd := []float64{math.NaN(), math.Float64frombits(0xfff8000000000123), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 5e-324}
	longs := func(g generator) *column.Vector {
		return g.withNulls(g.integers(column.Long, func(row int) int64 { return int64(g.Uint64()) >> ((row/1024*13 + 50) % 64) }))
	}
	batch.Add("long", longs(g))
	batch.Add("constant", g.integers(column.Long, func(int) int64 { return -7 }))
	batch.Add("extremes", g.integers(column.Time, func(int) int64 { return []int64{math.MinInt64, math.MaxInt64}[g.IntN(2)] }))
	batch.Add("bool", g.withNulls(g.integers(column.Bool, func(int) int64 { return g.Int64N(2) })))
	batch.Add("first", g.withStamps(g.withNulls(g.reals(column.Double, func() float64 { return float64(g.IntN(3600)) }))))
	batch.Add("price", g.reals(column.Double, func() float64 { return float64(g.IntN(100000)-500) / 100 }))
	batch.Add("noise", g.withNulls(g.reals(column.Double, g.NormFloat64)))
	batch.Add("odd", g.reals(column.Double, func() float64 { return odd[g.IntN(len(odd))] }))
	batch.Add("thirds", g.reals(column.Double, func() float64 { return float64(1+g.IntN(16)/15) / 3 }))
	batch.Add("tenths", g.reals(column.Float, func() float64 { return float64(float32(g.IntN(1000)) / 10) }))
	batch.Add("float", g.reals(column.Float, func() float64 { return float64(float32(g.NormFloat64())) }))
	batch.Add("longs", g.lists(longs))
	batch.Add("doubles", g.lists(func(g generator) *column.Vector { return g.reals(column.Double, g.Float64) }))
	batch.Add("nothing", new(column.Buffer).AllNull(column.Type{}, g.rows))
	batch.Add("all null", new(column.Buffer).AllNull(column.Type{Kind: column.Double}, g.rows))
}

func (g generator) integers(kind column.Kind, next func(row int) int64) *column.Vector {
	v := new(column.Buffer).Make(column.Type{Kind: kind}, g.rows)
	for row := range v.Longs {
		v.Longs[row] = next(row)
	}
	return v
}

func (g generator) reals(kind column.Kind, next func() float64) *column.Vector {
	v := new(column.Buffer).Make(column.Type{Kind: kind}, g.rows)
	for row := range v.Doubles {
		v.Doubles[row] = next()
	}
	return v
}

// strings has a dictionary that repeats values, and holds one that no row uses.
func (g generator) strings(next func(row int) string) *column.Vector {
	v := new(column.Buffer).Make(column.Type{Kind: column.String}, g.rows)
	v.Dict.Append("unused")
	for row := range v.Codes {
		v.Codes[row] = v.Dict.Append(next(row))
	}
	return v
}

// withNulls gives some nulls to the first of every three blocks, none to the second and all to the third.
func (g generator) withNulls(v *column.Vector) *column.Vector {
	v.Nulls = make([]bool, v.Len)
	for i := range v.Nulls {
		v.Nulls[i] = []bool{g.IntN(5) == 0, false, true}[i/1024%3]
	}
	return v
}

func (g generator) withStamps(v *column.Vector) *column.Vector {
	v.Type.Stamped = true
	v.Stamps = g.integers(column.Time, func(row int) int64 {
		if v.IsNull(row) {
			return column.NoStamp
		}
		return g.Int64N(1e6)
	}).Longs
	return v
}

func (g generator) offsets() []uint32 {
	offsets := make([]uint32, g.rows+1)
	for row := range g.rows {
		offsets[row+1] = offsets[row] + g.Uint32N(4)
		if g.IntN(1000) == 999 {
			offsets[row+1] += g.Uint32N(6000)
		}
	}
	return offsets
}

func (g generator) lists(values func(generator) *column.Vector) *column.Vector {
	offsets := g.offsets()
	v := values(generator{g.Rand, int(offsets[g.rows])})
	v.Len, v.Offsets = g.rows, offsets
	return v
}

// sketches has rows that do not lie end to end: the first half are shuffled.
func (g generator) sketches(t column.SketchType, gated bool) *column.Vector {
	v, offsets := &column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: t}, Len: g.rows}, g.offsets()
	e, total := &v.Entries, int(offsets[g.rows])
	e.SetOffsets(offsets)
	for range total {
		switch t.EntryBytes {
		case 8:
			e.Hashes = append(e.Hashes, g.Uint64())
		case 4:
			e.Coupons = append(e.Coupons, g.Uint32())
		}
	}
	e.Reals = column.RealSlice(generator{g.Rand, total * t.Width}.reals(column.Double, func() float64 { return float64(g.IntN(99)) }).Doubles)
	for row := 0; gated && row < g.rows; row++ {
		e.Gates = append(e.Gates, byte(g.Uint32()))
	}
	order := column.Sequence(nil, g.rows)
	g.Shuffle(g.rows/2, func(i, j int) { order[i], order[j] = order[j], order[i] })
	return new(column.Buffer).Gather(v, order)
}

// recurring makes the hashes repeat, so that they are stored with a dictionary.
func (g generator) recurring(v *column.Vector) *column.Vector {
	pool := slices.Clone(v.Entries.Hashes[:(len(v.Entries.Hashes)+7)/8])
	for i := range v.Entries.Hashes {
		v.Entries.Hashes[i] = pool[g.IntN(len(pool))]
	}
	return v
}
