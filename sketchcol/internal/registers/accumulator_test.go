package registers

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
)

// table is rows of sketches, each in a group.
type table struct {
	lgK    int // of the merge; a row's own may be higher or lower
	rows   []Row
	groups []uint32
	count  int
}

func randomTable(random *rand.Rand, lgK int) table {
	t := table{lgK: lgK, count: []int{1, 3, 40, 400, 3000}[random.IntN(5)]}
	rows, mixed, sorted := random.IntN(900), random.IntN(2) == 0, random.IntN(3) == 0
	if lgK > 14 {
		t.count, rows = min(t.count, 3), rows/8
	}
	pool := []int{5, SparseLimit(lgK), 2 * SparseLimit(lgK), 1 << 30}[random.IntN(4)]
	for range rows {
		size, ids := lgK, random.IntN(4)
		if mixed {
			size = MinLgK + random.IntN(min(lgK+2, MaxLgK)-MinLgK+1)
		}
		if random.IntN(40) == 0 {
			ids = random.IntN(min(3*SparseLimit(size), 1500))
		}
		row := rowOfIDs(random, ids, pool, size)
		if row.Dense() && random.IntN(2) == 0 {
			row.HIP = float64(ids)
		}
		u := random.Float64()
		t.rows, t.groups = append(t.rows, row), append(t.groups, uint32(u*u*float64(t.count)))
	}
	if sorted {
		slices.Sort(t.groups)
	}
	return t
}

// want returns the union of each of the groups, which may lie past the table's.
func (t table) want(groups []uint32) []Row {
	members := map[uint32][]Row{}
	for i, group := range t.groups {
		members[group] = append(members[group], t.rows[i])
	}
	unions := make([]Row, len(groups))
	for i, group := range groups {
		unions[i] = naiveUnion(members[group], t.lgK)
	}
	return unions
}

// feed adds the chosen rows in batches of random sizes and shapes, and merges their accumulators in a random order.
func (t table) feed(random *rand.Rand, rows []uint32, resources aggregate.Resources) (total *accumulator, err error) {
	all := vectorOf(MaxLgK, t.rows...)
	parts := make([]*accumulator, 1+random.IntN(4))
	for i := range parts {
		parts[i] = newAccumulator(Type("test", t.lgK), resources)
	}
	for len(rows) > 0 && err == nil {
		batch := rows[:1+random.IntN(len(rows))]
		rows = rows[len(batch):]
		states, groups := t.batchOf(random, all, batch)
		part, other := parts[random.IntN(len(parts))], parts[random.IntN(len(parts))]
		if err = part.Add(groups, states); err == nil && other != part && random.IntN(4) == 0 {
			err = other.Absorb(part)
		}
	}
	for _, part := range parts[1:] {
		if err == nil {
			err = parts[0].Absorb(part)
		}
		part.Release()
	}
	return parts[0], err
}

func (t table) batchOf(random *rand.Rand, all *column.Vector, rows []uint32) (*column.Vector, aggregate.Groups) {
	states, groups := new(column.Buffer).Gather(all, rows), aggregate.Groups{Count: t.count}
	if random.IntN(2) == 0 {
		states = must(states.Clone()) // makes the rows adjacent
	}
	if random.IntN(5) == 0 {
		states.Entries.Gates = nil
	}
	for _, row := range rows {
		groups.IDs = append(groups.IDs, t.groups[row])
	}
	if slices.Min(groups.IDs) == slices.Max(groups.IDs) && random.IntN(3) > 0 {
		groups.IDs, groups.Only = nil, groups.IDs[0]
	}
	return states, groups
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func trials(n int) uint64 {
	if testing.Short() {
		n /= 4
	}
	return uint64(n)
}

func TestMergingEqualsTheNaiveUnion(t *testing.T) {
	for seed := range trials(360) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, budget := randomTable(random, MinLgK+int(seed)%(MaxLgK-MinLgK+1)), new(memory.Budget)
		rows := column.Sequence(nil, len(table.rows))
		if random.IntN(3) == 0 {
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		}
		a := must(table.feed(random, rows, aggregate.Resources{Budget: budget, Workers: 1 + random.IntN(3)}))
		// Some groups are asked for twice, in one call or in both, and some were never seen.
		for range 2 {
			groups := make([]uint32, min(2*table.count, 700))
			for i := range groups {
				groups[i] = uint32(random.IntN(table.count + 1))
			}
			if i := differingRow(t, must(a.Emit(groups)), table.want(groups)); i >= 0 {
				t.Fatalf("seed %d: group %d differs at lgK %d", seed, groups[i], table.lgK)
			}
		}
		if a.Release(); budget.Used() != 0 {
			t.Fatalf("seed %d: %d bytes were never released", seed, budget.Used())
		}
	}
}

func TestRowsTurnDenseWhereDataSketchesDoes(t *testing.T) {
	for lgK, limit := range map[int]int{4: 7, 7: 7, 8: 24, 12: 384, 21: 196608} {
		for _, distinct := range []int{limit, limit + 1} {
			coupons := make([]uint32, 2*distinct)
			for i := range coupons {
				coupons[i] = Coupon(byte(1+i%distinct%3), uint32(i%distinct))
			}
			a := newAccumulator(Type("test", lgK), aggregate.Resources{Budget: new(memory.Budget)})
			if err := a.Add(aggregate.Groups{Count: 1}, vectorOf(lgK, Row{Coupons: coupons})); err != nil {
				t.Fatal(err)
			}
			if row := must(CheckedRow(must(a.Emit([]uint32{0})), 0)); row.Dense() != (distinct > limit) {
				t.Errorf("lgK %d, %d coupons: dense is %v", lgK, distinct, row.Dense())
			}
		}
	}
}

func TestAnyBudgetGivesTheAnswerOrItsError(t *testing.T) {
	refused := 0
	for seed := range trials(60) {
		table := randomTable(rand.New(rand.NewPCG(seed, 1)), 4+int(seed)%10)
		groups := column.Sequence(nil, table.count)
		for limit := int64(1); ; limit += 1 + limit/2 {
			budget := &memory.Budget{Limit: limit}
			a, err := table.feed(rand.New(rand.NewPCG(seed, 2)), column.Sequence(nil, len(table.rows)), aggregate.Resources{Budget: budget, Workers: 2})
			var v *column.Vector
			if err == nil {
				v, err = a.Emit(groups)
			}
			if a.Release(); budget.Used() != 0 || err != nil && !errors.Is(err, memory.ErrBudget) {
				t.Fatalf("seed %d, limit %d: %d bytes still held after the error %v", seed, limit, budget.Used(), err)
			}
			if err == nil {
				if i := differingRow(t, v, table.want(groups)); i >= 0 {
					t.Fatalf("seed %d, limit %d: group %d differs", seed, limit, i)
				}
				break
			}
			refused++
		}
	}
	if refused == 0 {
		t.Error("no budget was too small")
	}
}

func TestMemoryFollowsContent(t *testing.T) {
	const groups = 100_000
	rows := make([]Row, groups)
	for i := range rows {
		rows[i].Coupons = []uint32{couponOfID(uint64(i)), couponOfID(uint64(groups + i))}
	}
	states, ids := vectorOf(MaxLgK, rows...), column.Sequence(nil, groups)
	allocations := testing.AllocsPerRun(1, func() {
		a := newAccumulator(states.Type, aggregate.Resources{Budget: &memory.Budget{Limit: 80 * groups}})
		defer a.Release()
		if err := a.Add(aggregate.Groups{IDs: ids, Count: groups}, states); err != nil {
			t.Fatal(err)
		}
		must(a.Emit(ids))
	})
	if allocations > 100 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAViewEqualsEmitAndHoldsNoMoreOfTheBudget(t *testing.T) {
	for seed := range trials(60) {
		random, budget := rand.New(rand.NewPCG(seed, 9)), new(memory.Budget)
		table := randomTable(random, 4+random.IntN(7))
		a := must(table.feed(random, column.Sequence(nil, len(table.rows)), aggregate.Resources{Budget: budget, Workers: 2}))
		groups := column.Sequence(nil, table.count)
		emitted, held := must(a.Emit(groups)), budget.Used()
		for range 2 { // the second is in memory that has been used
			if viewed := must(a.View(groups)); !slices.Equal(viewed.Entries.Coupons, emitted.Entries.Coupons) || budget.Used() != held {
				t.Fatalf("seed %d: the view differs, or holds %d more bytes", seed, budget.Used()-held)
			}
			kernel.Fill(*a.viewed, ^uint32(0))
		}
		a.Release()
	}
}

func TestCheckNamesTheBadRow(t *testing.T) {
	one, two := Coupon(1, 1), Coupon(2, 1)
	for name, row := range map[string][]uint32{
		"ascending":      {one, two},
		"repeated":       {one, one},
		"value 0":        {one, 5},
		"too many":       {two + 7, two + 6, two + 5, two + 4, two + 3, two + 2, two + 1, two},
		"cut short":      {4, 0, 0, 0},
		"lgK too low":    {3, 0, 0},
		"lgK too high":   {5, 0, 0, 0, 0, 0, 0, 0, 0},
		"high register":  {4, 64, 0, 0, 0},
		"estimate of 0":  {4 | hasHIP, 0, 0, 1, 1, 1, 1},
		"stray bit":      {4 | 2*hasHIP, 1, 1, 1, 1},
		"with bad gates": {two},
	} {
		v := &column.Vector{Type: Type("test", 4), Len: 2}
		v.Entries = layOut(append([]uint32{one}, row...), []uint32{0, 1, uint32(1 + len(row))})
		if name == "with bad gates" {
			v.Entries.Gates[1]++
		}
		if bad, ok := errors.AsType[*column.RowError](Check(v, func(Row) error { return nil })); !ok || bad.Row != 1 {
			t.Errorf("%s: %v", name, bad)
		}
	}
}

// Coupons that are nothing like a hash's defeat the prediction of their order, but must still sort.
func TestSortingEqualsTheLibrarys(t *testing.T) {
	s, random := sieve{share: memory.Share{Budget: new(memory.Budget)}}, rand.New(rand.NewPCG(1, 2))
	for name, coupon := range map[string]func(i int) uint32{
		"hashed":      func(i int) uint32 { return couponOfID(uint64(i)) },
		"few buckets": func(i int) uint32 { return couponOfID(uint64(i)) &^ (leastCoupon - 2048) },
		"one value":   func(i int) uint32 { return Coupon(MaxValue, uint32(i)) },
		"any value":   func(int) uint32 { return Coupon(byte(1+random.IntN(MaxValue)), random.Uint32N(9)) },
	} {
		for n := range 300 {
			coupons := make([]uint32, n*(1+n/290*20))
			for i := range coupons {
				coupons[i] = coupon(random.IntN(len(coupons)))
			}
			want := naiveUnion([]Row{{Coupons: coupons}}, MaxLgK).Coupons
			coupons = must(s.distinct(coupons))
			got := make([]uint32, len(coupons))
			if err := s.sortInto(got, coupons); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%d coupons, %s: %v", len(coupons), name, err)
			}
		}
	}
}
