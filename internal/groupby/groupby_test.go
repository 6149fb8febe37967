package groupby

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/intern"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/numeric"
)

var kinds = []column.Kind{column.Long, column.String, column.String}

// source makes keys in every form that has a path of its own: constant, coded by a stable dictionary
// that sometimes changes, plain, null, and listed.
type source struct {
	*rand.Rand
	dict *column.Dictionary
}

func (s *source) keys(n int) []*column.Vector {
	if s.dict == nil || s.IntN(6) == 0 {
		s.dict = &column.Dictionary{Stable: true}
		for range 2 + s.IntN(8) {
			s.dict.Append(fmt.Sprint(s.IntN(9)))
		}
	}
	numbers := make([]int64, []int{1, 1, n}[s.IntN(3)])
	for i := range numbers {
		numbers[i] = s.Int64N(3) - 1
	}
	return []*column.Vector{column.Longs(numbers...), s.texts(n), s.texts(n)}
}

func (s *source) texts(n int) *column.Vector {
	v := &column.Vector{Type: column.Type{Kind: column.String}, Len: n, Dict: s.dict}
	switch s.IntN(12) {
	case 0:
		return &column.Vector{Len: n}
	case 1:
		v.Len = 1
	case 2:
		v.Offsets = []uint32{0}
		for row := range n {
			v.Offsets = append(v.Offsets, v.Offsets[row]+s.Uint32N(3))
		}
	}
	nulls := s.IntN(2) == 0
	for range v.Values() {
		if v.Codes = append(v.Codes, uint32(s.IntN(s.dict.Len()))); nulls {
			v.Nulls = append(v.Nulls, s.IntN(4) == 0)
		}
	}
	if s.IntN(8) == 0 {
		v, _ = v.Clone()
	}
	return v
}

func spell(keys []*column.Vector, row int) (text string) {
	for _, v := range keys {
		text += fmt.Sprint(v.Value(min(row, v.Len-1)), "|")
	}
	return text
}

func TestAssignersShareOneGroupForEachKey(t *testing.T) {
	budget := new(memory.Budget)
	keys := NewKeys(kinds, budget)
	var running sync.WaitGroup
	seen := make([]map[uint32]string, 4)
	for worker := range seen {
		seen[worker] = map[uint32]string{}
		running.Go(func() {
			s, assigner := source{Rand: rand.New(rand.NewPCG(uint64(worker), 0))}, keys.NewAssigner()
			for range 200 {
				n := 1 + s.IntN(60)
				batch := s.keys(n)
				groups, err := assigner.Assign(batch, n)
				for row := range n {
					if before, known := seen[worker][groups.Of(row)]; err != nil || known && before != spell(batch, row) || int(groups.Of(row)) >= groups.Count {
						t.Errorf("%s is in group %d of %d, as was %q: %v", spell(batch, row), groups.Of(row), groups.Count, before, err)
						return
					}
					seen[worker][groups.Of(row)] = spell(batch, row)
				}
			}
		})
	}
	running.Wait()
	emitted := keys.Emit(column.Sequence(nil, keys.Len()))
	for _, groups := range seen {
		for group, want := range groups {
			if got := spell(emitted, int(group)); got != want {
				t.Fatalf("group %d is %s, want %s", group, got, want)
			}
		}
	}
	order := keys.Sorted()
	for i := 1; i < len(order); i++ {
		if a, b := int(order[i-1]), int(order[i]); compareRows(emitted, a, b) >= 0 {
			t.Fatalf("%s sorted before %s", spell(emitted, a), spell(emitted, b))
		}
	}
	held := budget.Used()
	if keys.Release(); held == 0 || budget.Used() != 0 {
		t.Errorf("the keys held %d bytes, and %d once released", held, budget.Used())
	}
}

func TestRunsOfKeysGetTheGroupsOfTheirRows(t *testing.T) {
	random, inRuns := rand.New(rand.NewPCG(1, 2)), map[column.Kind]int{}
	for round := range 200 {
		numbers, texts := make([]int64, 1+random.IntN(400)), []string(nil)
		for i := range numbers {
			if numbers[i] = random.Int64N(9); i > 0 && random.IntN(1+round%3*20) > 0 {
				numbers[i] = numbers[i-1]
			}
			texts = append(texts, fmt.Sprint(numbers[i]))
		}
		coded := column.Strings(texts...)
		coded.Dict.Stable = true
		for row := 1; row < len(numbers); row++ {
			if numbers[row] == numbers[row-1] {
				coded.Codes[row] = coded.Codes[row-1]
			}
		}
		for _, key := range []*column.Vector{column.Longs(numbers...), coded} {
			keys, batch := NewKeys([]column.Kind{key.Type.Kind}, new(memory.Budget)), []*column.Vector{key}
			groups, ends, err := keys.NewAssigner().AssignRuns(batch, key.Len)
			if ends != nil {
				groups = groups.Spread(ends, new([]uint32))
				inRuns[key.Type.Kind]++
			}
			emitted := keys.Emit(column.Sequence(nil, keys.Len()))
			for row := range key.Len {
				if err != nil || spell(emitted, int(groups.Of(row))) != spell(batch, row) {
					t.Fatalf("round %d: row %d has the wrong group, or %v", round, row, err)
				}
			}
		}
	}
	if inRuns[column.Long] < 50 || inRuns[column.String] < 50 {
		t.Errorf("too few batches were taken in runs: %v", inRuns)
	}
}

func TestAnAssignerCatchesUpWithAnother(t *testing.T) {
	dict := &column.Dictionary{Stable: true}
	for _, value := range []string{"a", "b", "c"} {
		dict.Append(value)
	}
	batchOf := func(day int64, first, second []uint32) []*column.Vector {
		text := column.Type{Kind: column.String}
		return []*column.Vector{{Type: text, Len: len(first), Dict: dict, Codes: first}, column.Times(day), {Type: text, Len: len(second), Dict: dict, Codes: second}}
	}
	keys := NewKeys([]column.Kind{column.String, column.Time, column.String}, new(memory.Budget))
	one, other := keys.NewAssigner(), keys.NewAssigner()
	for step, c := range []struct {
		by     *Assigner
		batch  []*column.Vector
		misses int
	}{
		{one, batchOf(1, []uint32{0, 1}, []uint32{1, 2}), 2},
		{other, batchOf(2, []uint32{1, 0}, []uint32{1, 2}), 2},
		{other, batchOf(1, []uint32{1, 0, 2}, []uint32{1, 2, 2}), 3},
		{one, batchOf(1, []uint32{2, 1, 0, 0}, []uint32{2, 1, 2, 1}), 1}, // it has not met "c" in the first key
	} {
		groups, err := c.by.Assign(c.batch, c.batch[0].Len)
		emitted := keys.Emit(column.Sequence(nil, keys.Len()))
		for row := range c.batch[0].Len {
			if err != nil || int(groups.Of(row)) >= groups.Count || spell(emitted, int(groups.Of(row))) != spell(c.batch, row) {
				t.Fatalf("step %d: row %d has the wrong group, or %v", step, row, err)
			}
		}
		if got := len(c.by.dense.missedRows); got != c.misses {
			t.Errorf("step %d: %d rows were looked up, want %d", step, got, c.misses)
		}
	}
}

func TestFindAddsNothing(t *testing.T) {
	keys := NewKeys([]column.Kind{column.Time, column.String}, new(memory.Budget))
	added, err := keys.NewAssigner().Assign([]*column.Vector{column.Times(1, 2, 2), column.Strings("a", "b", "c")}, 3)
	if err != nil {
		t.Fatal(err)
	}
	got := keys.NewAssigner().Find([]*column.Vector{column.Times(2), column.Strings("c", "a", "z", "b")}, 4)
	if want := []uint32{added.Of(2), intern.Missing, intern.Missing, added.Of(1)}; !slices.Equal(got, want) || keys.Len() != 3 {
		t.Errorf("found %v among %d groups, want %v", got, keys.Len(), want)
	}
}

func compareRows(keys []*column.Vector, a, b int) (order int) {
	for _, v := range keys {
		order = cmp.Or(order, column.Compare(v, a, v, b))
	}
	return order
}

func newSums(t *testing.T, kinds []column.Kind, budget *memory.Budget, rollup bool) *Table {
	sum, err := numeric.Aggregators["sum"](aggregate.Call{Args: []column.Field{{Type: column.Type{Kind: column.Long}}}})
	if err != nil {
		t.Fatal(err)
	}
	return NewTable(kinds, []*aggregate.Aggregator{sum}, aggregate.Resources{Budget: budget}, rollup)
}

func TestTableMergesOrKeepsRows(t *testing.T) {
	keys, states := []*column.Vector{column.Strings("b", "a", "b", "a")}, []*column.Vector{column.Longs(8, 4, 2, 1)}
	for _, c := range []struct {
		keys     int
		rollup   bool
		expected int
		want     []int64
	}{
		{1, true, 0, []int64{5, 10}}, {1, true, 100, []int64{5, 10}}, {1, false, 100, []int64{4, 1, 8, 2}},
		{0, true, 0, []int64{15}}, {0, false, 0, []int64{8, 4, 2, 1}},
	} {
		budget := new(memory.Budget)
		table := newSums(t, kinds[1:][:c.keys], budget, c.rollup)
		table.Expect(c.expected)
		added := table.Add(keys[:c.keys], states, 4)
		_, sums, err := table.Emit(table.Sorted())
		if table.Release(); added != nil || err != nil || !slices.Equal(sums[0].Longs, c.want) || budget.Used() != 0 {
			t.Errorf("%+v: got %v, with errors %v and %v, and %d bytes held", c, sums[0].Longs, added, err, budget.Used())
		}
	}
}

func TestKeysCountAgainstTheBudget(t *testing.T) {
	values := make([]int64, 10_000)
	for i := range values {
		values[i] = int64(i)
	}
	_, err := NewKeys(kinds[:1], &memory.Budget{Limit: 100_000}).NewAssigner().Assign([]*column.Vector{column.Longs(values...)}, len(values))
	if !errors.Is(err, memory.ErrBudget) {
		t.Errorf("got %v, want ErrBudget", err)
	}
}
