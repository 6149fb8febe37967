package rollup_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/quantiles"
)

// twins returns a family's aggregator of raw values, which logs, and that of its states, which does not.
func twins(f *family.Family, size int64) (logging, plain *aggregate.Aggregator) {
	call := aggregate.Call{Args: []column.Field{{Type: column.Type{Kind: column.Mixed}}}, Options: sketchtest.Options{"size": size}}
	logging = sketchtest.Must(f.Aggregators[f.Name](call))
	call.Args[0].Type = logging.State
	return logging, sketchtest.Must(f.Aggregators[f.Name](call))
}

// run adds a seed's random events with an aggregator's accumulators, and emits random groups twice.
func run(seed uint64, lift aggregate.Lifter, a *aggregate.Aggregator, budget *memory.Budget) (states [2]*column.Vector, err error) {
	random, resources := rand.New(rand.NewPCG(seed, 0)), aggregate.Resources{Budget: budget, Workers: 1}
	total, part := a.NewAccumulator(resources), a.NewAccumulator(resources)
	defer total.Release()
	defer part.Release()
	count, pool := 1+random.IntN(1500), 2+random.IntN(1000)
	for batch := random.IntN(12); batch > 0 && err == nil; batch-- {
		count += random.IntN(20)
		values, groups := make([]any, random.IntN(500)), aggregate.Groups{Count: count}
		for i := range values {
			if batch%2 == 0 || random.IntN(9) > 0 {
				values[i] = math.Copysign(float64(random.IntN(pool)), random.Float64()-0.5)
			}
			if random.IntN(20_000) == 0 {
				values[i] = []any{3, 2, 1}
			}
			groups.IDs = append(groups.IDs, uint32(math.Pow(random.Float64(), 5)*float64(count)))
		}
		lifted := sketchtest.Must(lift([]*column.Vector{sketchtest.Must(column.Of(values...))}, len(values)))
		if random.IntN(30) > 0 {
			err = total.Add(groups, lifted)
		} else if err = part.Add(groups, lifted); err == nil {
			err = total.Absorb(part)
		}
	}
	for i := 0; i < len(states) && err == nil; i++ {
		ids := column.Sequence(nil, count+2)
		for j := range i * len(ids) {
			ids[j] = uint32(random.IntN(1 + random.IntN(len(ids))))
		}
		states[i], err = total.Emit(ids)
	}
	return states, err
}

func sameRows(f *family.Family, a, b *column.Vector) bool {
	for row := range max(a.Len, b.Len) {
		x, y := sketchtest.Must(f.Value(a, row)), sketchtest.Must(f.Value(b, row))
		if !reflect.DeepEqual(sketchtest.Must(x.MarshalBinary()), sketchtest.Must(y.MarshalBinary())) {
			return false
		}
	}
	return f.Check(a) == nil && reflect.DeepEqual(a.Entries.Gates, b.Entries.Gates)
}

func TestLoggingEqualsTheFamilysOwnAccumulator(t *testing.T) {
	for f, sizes := range map[*family.Family][]int64{hll.Family: {4, 8, 12}, quantiles.Family: {2, 8, 128}} {
		for seed := range uint64(90) {
			logging, plain := twins(f, sizes[seed%3])
			want := sketchtest.Must(run(seed, logging.NewLifter(), plain, new(memory.Budget)))
			// Every fifth seed starts from a budget that is too small.
			for budget := (&memory.Budget{Limit: int64(1) << (min(seed%5, 1) * 40)}); ; budget.Limit *= 3 {
				got, err := run(seed, logging.NewLifter(), logging, budget)
				if budget.Used() != 0 || err != nil && !errors.Is(err, memory.ErrBudget) {
					t.Fatalf("%s, seed %d: %d bytes still held after the error %v", f.Name, seed, budget.Used(), err)
				}
				if err != nil {
					continue
				}
				if !sameRows(f, got[0], want[0]) || !sameRows(f, got[1], want[1]) {
					t.Fatalf("%s, seed %d: the states differ", f.Name, seed)
				}
				break
			}
		}
	}
}

// 750,000 events go into 300,000 groups, which are numbered as they first appear and emitted in another order.
func BenchmarkRollUp(b *testing.B) {
	const events, count, batch = 750_000, 300_000, 5000
	random, ids, order := rand.New(rand.NewPCG(1, 2)), make([]uint32, events), column.Sequence(nil, count)
	for i := range uint32(events) {
		if ids[i] = i * 2 / 5; i%5 != 0 && i%5 != 3 {
			ids[i] = uint32(math.Pow(random.Float64(), 4) * float64(ids[i]))
		}
	}
	random.Shuffle(count, func(i, j int) { order[i], order[j] = order[j], order[i] })
	for f, size := range map[*family.Family]int64{hll.Family: 12, quantiles.Family: 128} {
		logging, plain := twins(f, size)
		states := sketchtest.Must(logging.NewLifter()([]*column.Vector{sketchtest.Longs(0, events)}, events))
		for name, aggregator := range map[string]*aggregate.Aggregator{"logging": logging, "plain": plain} {
			b.Run(f.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					a := aggregator.NewAccumulator(aggregate.Resources{Budget: new(memory.Budget), Workers: 1})
					for from := 0; from < events; from += batch {
						part := *states
						part.Len, part.Entries.Starts, part.Entries.Ends = batch, part.Entries.Starts[from:], part.Entries.Ends[from:]
						if err := a.Add(aggregate.Groups{IDs: ids[from:], Count: (from + batch) * 2 / 5}, &part); err != nil {
							b.Fatal(err)
						}
					}
					sketchtest.Must(a.Emit(order))
					a.Release()
				}
			})
		}
	}
}
