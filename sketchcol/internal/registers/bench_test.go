package registers

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

const batchRows = 4096

type batch struct {
	groups aggregate.Groups
	states *column.Vector
}

// skewedRows returns 4 million rows of about 10 million coupons from 2 million ids. Most rows have one or two.
func skewedRows() *column.Vector {
	random := rand.New(rand.NewPCG(1, 2))
	var rows Builder
	rows.Reset()
	for range 4_000_000 {
		u := random.Float64()
		for range min(int(math.Pow(1-u, -0.68)), 190) {
			u := random.Float64()
			rows.AppendCoupons([]uint32{couponOfID(uint64(u * u * u * 2e6))})
		}
		rows.EndRow()
	}
	v, _ := rows.Vector(Type("test", 12), 0)
	return v
}

func inBatches(v *column.Vector, count int, groupOf func(row int) uint32) (batches []batch) {
	for from := 0; from < v.Len; from += batchRows {
		to := min(from+batchRows, v.Len)
		part := &column.Vector{Type: v.Type, Len: to - from, Entries: v.Entries}
		e := &part.Entries
		e.Starts, e.Ends, e.Gates = e.Starts[from:to], e.Ends[from:to], e.Gates[from:to]
		groups := aggregate.Groups{Count: count}
		for row := from; count > 1 && row < to; row++ {
			groups.IDs = append(groups.IDs, groupOf(row))
		}
		batches = append(batches, batch{groups, part})
	}
	return batches
}

func benchmarkMerge(b *testing.B, batches []batch) {
	all := column.Sequence(nil, batches[0].groups.Count)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	b.ReportAllocs()
	for b.Loop() {
		a := newAccumulator(batches[0].states.Type, aggregate.Resources{Budget: new(memory.Budget), Workers: 1})
		for _, batch := range batches {
			if err := a.Add(batch.groups, batch.states); err != nil {
				b.Fatal(err)
			}
		}
		if _, err := a.Emit(all); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(a.resources.Budget.Used())/(1<<20), "MiB-held")
		a.Release()
	}
}

func BenchmarkMergeSparseRows(b *testing.B) {
	v, random := skewedRows(), rand.New(rand.NewPCG(3, 4))
	skewed := func(groups float64) func(int) uint32 {
		return func(int) uint32 { u := random.Float64(); return uint32(u * u * u * u * groups) }
	}
	b.Logf("%d rows, %d coupons", v.Len, len(v.Entries.Coupons))
	for _, shape := range []struct {
		name    string
		groups  int
		groupOf func(row int) uint32
	}{
		{"one group", 1, nil},
		{"90 groups in order", 90, func(row int) uint32 { return uint32(row / (v.Len/90 + 1)) }},
		{"1000 skewed groups", 1000, skewed(1000)},
		{"50000 skewed groups", 50000, skewed(50000)},
	} {
		b.Run(shape.name, func(b *testing.B) { benchmarkMerge(b, inBatches(v, shape.groups, shape.groupOf)) })
	}
}

// BenchmarkMergeDenseRows merges 256 MiB, more than a cache holds, and compares that with the memory
// bandwidth of one core: the speed at which the standard library searches the same bytes. Each figure
// is the median over batches, so that other work on the machine counts for little.
func BenchmarkMergeDenseRows(b *testing.B) {
	const rows, perBatch = 1 << 16, 256
	rowWords := denseWords(12, false)
	words, offsets := make([]uint32, rows*rowWords), make([]uint32, rows+1)
	for row := range rows {
		writeHeader(words[row*rowWords:], 12, 0)[row%4096] = 1
		offsets[row+1] = uint32((row + 1) * rowWords)
	}
	all := layOut(words, offsets)
	var merging, reading []float64
	timeBatches := func(speeds *[]float64, pass func(batch int, e column.Entries)) {
		for batch := range rows / perBatch {
			e := column.Entries{Coupons: words, Gates: all.Gates[batch*perBatch:][:perBatch]}
			e.SetOffsets(offsets[batch*perBatch:][:perBatch+1])
			start := time.Now()
			pass(batch, e)
			*speeds = append(*speeds, float64(4*rowWords*perBatch)/float64(time.Since(start)))
		}
	}
	for b.Loop() {
		a := newAccumulator(Type("test", 12), aggregate.Resources{Budget: new(memory.Budget)})
		timeBatches(&merging, func(batch int, e column.Entries) {
			if err := a.Add(aggregate.Groups{Only: uint32(batch), Count: batch + 1}, &column.Vector{Len: perBatch, Entries: e}); err != nil {
				b.Fatal(err)
			}
		})
		a.Release()
		timeBatches(&reading, func(_ int, e column.Entries) {
			if bytes.IndexByte(asBytes(words[e.Starts[0]:e.Ends[perBatch-1]]), 255) >= 0 {
				b.Fatal("the search ended early")
			}
		})
	}
	slices.Sort(merging)
	slices.Sort(reading)
	b.ReportMetric(merging[len(merging)/2], "GB/s-merged")
	b.ReportMetric(reading[len(reading)/2], "GB/s-read")
	b.ReportMetric(100*merging[len(merging)/2]/reading[len(reading)/2], "%-of-bandwidth")
}
