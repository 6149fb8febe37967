package segment_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/segment"
)

const benchRows, batchRows = 4 << 20, 8192

var benchMeta = segment.Meta{Dimensions: []string{"show", "country", "device"}}

// benchBatch is like a rolled-up table: 90 days, skewed dimensions, and a few entries to a sketch.
var benchBatch = sync.OnceValue(func() *column.Batch {
	rng, batch := rand.New(rand.NewPCG(1, 1)), new(column.Batch)
	add := func(name string, kind column.Kind) *column.Vector {
		return batch.Add(name, new(column.Buffer).Make(column.Type{Kind: kind}, benchRows)).Column(name)
	}
	times, counts, prices := add(column.TimeName, column.Time), add("count", column.Long), add("price", column.Double)
	for row := range benchRows {
		times.Longs[row], counts.Longs[row], prices.Doubles[row] = int64(row/46604)*864e5, rng.Int64N(5000), float64(rng.IntN(99999))/100
	}
	for i, cardinality := range []int{1000, 50, 4} {
		v := add(benchMeta.Dimensions[i], column.String)
		for code := range cardinality {
			v.Dict.Append(fmt.Sprint(code))
		}
		for row := range v.Codes {
			v.Codes[row] = uint32(float64(cardinality) * math.Pow(rng.Float64(), 2))
		}
		for day := range slices.Chunk(v.Codes, 46604) {
			if i == 0 {
				slices.Sort(day)
			}
		}
	}
	users := add("users", column.Sketch)
	users.Type.Sketch.EntryBytes = 8
	e := &users.Entries
	for row := range benchRows {
		e.Starts[row], e.Gates = uint32(len(e.Hashes)), append(e.Gates, byte(rng.Uint32()))
		for range 1 + rng.IntN(4) {
			e.Hashes = append(e.Hashes, rng.Uint64())
		}
		e.Ends[row] = uint32(len(e.Hashes))
	}
	return batch
})

func perRow(b *testing.B, rows int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(rows), "ns/row")
}

func BenchmarkWrite(b *testing.B) {
	batch := benchBatch()
	for b.Loop() {
		must(segment.Write(io.Discard, batch, benchMeta))
	}
	perRow(b, benchRows)
}

func BenchmarkRead(b *testing.B) {
	seg := must(segtest.Open(segtest.Write(b, benchBatch(), benchMeta)))
	for _, percent := range []int{100, 50, 1} {
		rng := rand.New(rand.NewPCG(1, 1))
		var batches []column.Selection
		rows, step := 0, batchRows*100/percent
		for from := 3; from+step <= benchRows; from += step {
			sel := column.Selection{From: from, To: from + step}
			if percent < 100 {
				sel = picks(rng, from, from+step, float64(percent)/100)
			}
			batches, rows = append(batches, sel), rows+sel.Len()
		}
		for _, name := range []string{column.TimeName, "count", "price", "country", "users"} {
			b.Run(fmt.Sprintf("%d%%/%s", percent, name), func(b *testing.B) {
				cursor := seg.Column(name).NewCursor()
				for b.Loop() {
					for _, sel := range batches {
						must(cursor.Read(sel))
					}
				}
				perRow(b, rows)
			})
		}
	}
}

func BenchmarkMarkRows(b *testing.B) {
	seg := must(segtest.Open(segtest.Write(b, benchBatch(), benchMeta)))
	words := make([]uint64, 2048)
	for _, name := range benchMeta.Dimensions {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for from := 0; from < benchRows; from += 64 * len(words) {
					must(0, seg.Column(name).MarkRows(words, from, 1, 2))
				}
			}
			perRow(b, benchRows)
		})
	}
}
