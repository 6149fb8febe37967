package numeric

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
)

// aggregateApart adds each row to an accumulator of its own, in a random order, and merges them
// both ways: by Absorb, and through emitted states. It returns the one group's result, and an empty group's.
func aggregateApart(t *testing.T, name string, random *rand.Rand, args ...*column.Vector) (result, empty any, err error) {
	t.Helper()
	var call aggregate.Call
	for _, arg := range args {
		call.Args = append(call.Args, column.Field{Name: "x", Type: arg.Type})
	}
	a, err := Aggregators[name](call)
	if err != nil {
		t.Fatal(err)
	}
	resources, group := aggregate.Resources{Budget: &memory.Budget{}}, aggregate.Groups{IDs: []uint32{1}, Count: 2}
	total := a.NewAccumulator(resources)
	for _, row := range random.Perm(args[0].Len) {
		states, err := a.NewLifter()((&column.Batch{Vectors: args}).Pick([]uint32{uint32(row)}).Vectors, 1)
		part := a.NewAccumulator(resources)
		if err = errors.Join(err, part.Add(group, states)); random.IntN(2) == 0 {
			err = errors.Join(err, total.Absorb(part))
		} else if states, err = part.Emit(group.IDs); err == nil {
			err = total.Add(group, states)
		}
		if part.Release(); err != nil {
			t.Fatal(err)
		}
	}
	states, err := total.Emit([]uint32{1, 5})
	if total.Release(); resources.Budget.Used() != 0 {
		t.Errorf("%s left %d bytes charged", name, resources.Budget.Used())
	}
	if err != nil {
		return nil, nil, err
	}
	if a.Finish != nil {
		states = a.Finish(states)
	}
	return states.Value(0), states.Value(1), nil
}

func TestResultsDoNotDependOnOrder(t *testing.T) {
	of := func(values ...any) *column.Vector {
		v, _ := column.Of(values...)
		return v
	}
	lists, _ := new(column.Buffer).Convert(of([]string{"b", "c"}, nil, []string{"a", "b"}), column.String, true)
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name        string
		args        []*column.Vector
		want, empty any
	}{
		{"sum", []*column.Vector{of(math.MaxInt64, 5, nil, -10)}, int64(math.MaxInt64 - 5), nil},
		{"sum", []*column.Vector{of("1.5", "x", "2")}, 3.5, nil},
		{"min", []*column.Vector{of(3, nil, -7)}, int64(-7), nil},
		{"max", []*column.Vector{of(-0.5, nil, -7.0)}, -0.5, nil},
		{"max", []*column.Vector{lists}, "c", nil},
		{"first", []*column.Vector{of("z", "b", "a", "c"), column.Times(9, 1, 2, 1)}, "b", nil},
		{"last", []*column.Vector{of(1, 7, 9, nil), column.Times(9, 9, 2, 9)}, int64(7), nil},
		{"last", []*column.Vector{of(1, nil), column.Times(1, 2)}, nil, nil},
		{"count_distinct", []*column.Vector{lists}, int64(3), int64(0)},
		{"count_distinct", []*column.Vector{of(1<<53, 1<<53+1, nil, 1<<53)}, int64(2), int64(0)},
	} {
		for range 20 {
			got, empty, err := aggregateApart(t, c.name, random, c.args...)
			if err != nil || !reflect.DeepEqual(got, c.want) || empty != c.empty {
				t.Fatalf("%s: got %#v and %#v, %v; want %#v and %#v", c.name, got, empty, err, c.want, c.empty)
			}
		}
	}
}

func TestASumThatOverflowsIsAnError(t *testing.T) {
	for _, values := range [][]int64{{math.MaxInt64, 1}, {math.MinInt64, -1}, {math.MaxInt64, math.MaxInt64, 2}} {
		if got, _, err := aggregateApart(t, "sum", rand.New(rand.NewPCG(1, 2)), column.Longs(values...)); !errors.Is(err, ErrOverflow) {
			t.Errorf("%v: got %v, %v", values, got, err)
		}
	}
}

func TestSumsOfRunsEqualExactSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 400 {
		n, run, bits := random.IntN(600), 1+round%3*30, []int{8, 40, 41, 56, 64}[round%5]
		ids, values, want := make([]uint32, n), make([]int64, n), make([]big.Int, 4)
		for i := range n {
			ids[i], values[i] = uint32(i/run%4), int64(random.Uint64())>>(64-bits)
			want[ids[i]].Add(&want[ids[i]], big.NewInt(values[i]))
		}
		sums := &longSums{zeroWhenEmpty: true}
		sums.share.Budget = &memory.Budget{}
		groups, add := aggregate.Groups{IDs: ids, Count: 4}, sums.Add
		if ends := kernel.RunEnds(make([]uint32, n), ids); round%2 == 1 && n > 0 {
			groups.IDs = nil
			for _, end := range ends {
				groups.IDs = append(groups.IDs, ids[end-1])
			}
			add = func(groups aggregate.Groups, states *column.Vector) error { return sums.AddRuns(groups, ends, states) }
		}
		if err := add(groups, column.Longs(values...)); err != nil {
			t.Fatal(err)
		}
		for group := range uint32(4) {
			got, err := sums.Emit([]uint32{group})
			if fits := want[group].IsInt64(); fits != (err == nil) || fits && got.Longs[0] != want[group].Int64() {
				t.Fatalf("round %d: got %v, %v; want %v", round, got, err, &want[group])
			}
		}
	}
}

// The values grow in number from batch to batch, past what the bitmap of pairs can cover.
func TestDistinctCountsEqualAMap(t *testing.T) {
	for _, kind := range []column.Kind{column.Long, column.String} {
		random := rand.New(rand.NewPCG(1, 2))
		a, err := defineDistinct(aggregate.Call{Args: []column.Field{{Name: "x", Type: column.Type{Kind: kind}}}})
		if err != nil {
			t.Fatal(err)
		}
		resources := aggregate.Resources{Budget: &memory.Budget{}}
		total, part, seen, want := a.NewAccumulator(resources), a.NewAccumulator(resources), map[[2]int64]bool{}, make([]int64, 1100)
		for round, count := 0, 1; count < len(want); round, count = round+1, count+1+count/8 {
			groups, numbers, nulls := aggregate.Groups{IDs: make([]uint32, 3000), Count: count}, make([]int64, 3000), make([]bool, 3000)
			if round%5 == 0 {
				groups.IDs, groups.Only = nil, uint32(count/2)
			}
			texts := column.Strings()
			for i := range numbers {
				if numbers[i] = random.Int64N(int64(1 + random.IntN(100*count))); i > 0 && round%2 == 0 && random.IntN(9) > 0 {
					numbers[i] = numbers[i-1]
				} else {
					texts.Dict.Append(fmt.Sprint(numbers[i]))
				}
				if texts.Codes, texts.Len = append(texts.Codes, uint32(texts.Dict.Len()-1)), i+1; groups.IDs != nil {
					groups.IDs[i] = uint32(random.IntN(count))
				}
				nulls[i] = round%3 == 0 && random.IntN(9) == 0
				if pair := [2]int64{int64(groups.Of(i)), numbers[i]}; !seen[pair] && !nulls[i] {
					seen[pair] = true
					want[groups.Of(i)]++
				}
			}
			values := map[column.Kind]*column.Vector{column.Long: column.Longs(numbers...), column.String: texts}[kind]
			if round%3 == 0 {
				values.Nulls = nulls
			}
			if err := errors.Join([]aggregate.Accumulator{total, part}[random.IntN(2)].Add(groups, values), total.Absorb(part)); err != nil {
				t.Fatal(err)
			}
		}
		states, err := total.Emit(column.Sequence(nil, len(want)))
		if err != nil || !reflect.DeepEqual(a.Finish(states).Longs, want) || !total.(*distinct).pairs.hashed {
			t.Errorf("%s: the counts differ, or the bitmap was never outgrown: %v", kind, err)
		}
	}
}
