package hashes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

// BenchmarkUnion reports the time for each entry that is within the limit. Rows are short, as in a
// rolled-up table, and with few ids they are stored as ranks.
func BenchmarkUnion(b *testing.B) {
	const rows, batchRows = 1 << 19, 1 << 13
	for _, layout := range []struct {
		name       string
		ids, width int
	}{{"hashes", 1 << 40, 0}, {"ranks", 200_000, 0}, {"tuples", 1 << 40, 1}} {
		p := population{Rand: rand.New(rand.NewPCG(1, 1)), ids: layout.ids, width: layout.width, long: 2000, sampled: math.MaxInt, hashOf: hashOfID}
		sets := make([]Set, rows)
		for row := range sets {
			sets[row] = p.draw()
		}
		t := sketchType(DefaultSize, layout.width)
		v := must(stored(b, vectorOf(t, sets)).Read(column.Selection{To: rows}))
		for _, shape := range []struct {
			groups int
			share  float64
		}{{1, 0.02}, {10, 0.2}, {5000, 1}, {rows, 1}} {
			limits := &aggregate.Limits{Others: limitFor(shape.share)}
			var states []*column.Vector
			var groups []aggregate.Groups
			passing := 0
			for from := 0; from < rows; from += batchRows {
				var picked, ids []uint32
				for row := from; row < from+batchRows; row++ {
					if v.Entries.Gates[row] <= limits.Others {
						picked, ids = append(picked, uint32(row)), append(ids, uint32(p.IntN(shape.groups)))
						passing += len(sets[row].under(ceilingOf(limits.Others)))
					}
				}
				states, groups = append(states, new(column.Buffer).Gather(v, picked)), append(groups, aggregate.Groups{IDs: ids, Count: shape.groups})
			}
			b.Run(fmt.Sprintf("%s/%d groups", layout.name, shape.groups), func(b *testing.B) {
				for b.Loop() {
					a := newAccumulator(t, aggregate.Resources{Budget: new(memory.Budget), Workers: 1, Limits: limits})
					for i := range states {
						must(0, a.Add(groups[i], states[i]))
					}
					must(0, a.settle(1))
					a.Release()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*passing), "ns/entry")
			})
		}
	}
}
