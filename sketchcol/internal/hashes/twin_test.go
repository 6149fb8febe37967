package hashes

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/gate"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/segment"
)

// must stops a test at an error that it did not expect.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// skewed draws from 0 up to n, favouring the low end more as the power grows.
func skewed(r *rand.Rand, power, n int) int {
	u, share := r.Float64(), 1.0
	for range power {
		share *= u
	}
	return int(share * float64(n))
}

// hashOfID stands in for MurmurHash3. It is SplitMix64's finaliser.
func hashOfID(id int) uint64 {
	x := uint64(id+1) * 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return (x ^ x>>31) >> 1
}

func sketchType(size, width int) column.SketchType {
	return column.SketchType{Family: "test", Size: size, EntryBytes: 8, Width: width}
}

// naiveUnion is the definition: all hashes below the least theta, and then the least size of them.
func naiveUnion(sets []Set, size, width int) Set {
	theta, sums := uint64(MaxTheta), map[uint64][]float64{}
	for _, set := range sets {
		theta = min(theta, set.Theta())
		for i, hash := range set.Hashes {
			if sums[hash] == nil {
				sums[hash] = make([]float64, width)
			}
			addTo(sums[hash], set.valuesOf(i))
		}
	}
	union := Set{Width: width}
	for _, hash := range slices.Sorted(maps.Keys(sums)) {
		if len(union.Hashes) == size {
			theta = min(theta, hash)
		}
		if hash < theta {
			union.Hashes, union.Values = append(union.Hashes, hash), append(union.Values, sums[hash]...)
		}
	}
	union.setTheta(theta)
	return union
}

func equalSets(a, b *Set) bool {
	return a.theta == b.theta && slices.Equal(a.Hashes, b.Hashes) && slices.Equal(a.Values, b.Values)
}

func vectorOf(t column.SketchType, sets []Set) *column.Vector {
	var rows builder
	rows.reset()
	for i := range sets {
		must(0, rows.addRow(&sets[i]))
	}
	return rows.finishGated(t)
}

func setsOf(v *column.Vector) (sets []Set) {
	must(0, EachRow(v, v.Len, v.Type.Sketch.Width, func(_ int, set *Set) error {
		sets = append(sets, set.clone())
		return nil
	}))
	return sets
}

// stored returns a cursor on the rows as a segment keeps them.
func stored(tb testing.TB, v *column.Vector) *segment.Cursor {
	file := segtest.Write(tb, new(column.Batch).Add("sketches", v), segment.Meta{})
	return must(segtest.Open(file)).Column("sketches").NewCursor()
}

// population draws rows.
type population struct {
	*rand.Rand
	ids, width int
	// One row in so many is long, and one is a sample.
	long, sampled int
	hashOf        func(id int) uint64
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newPopulation(r *rand.Rand) population {
	clustered := func(id int) uint64 { return uint64(id%3)<<61 + uint64(id) + 1 }
	return population{
		Rand: r, ids: oneOf(r, 1, 40, 1000, 30_000, 1<<40), width: oneOf(r, 0, 0, 0, 1, 3),
		long: oneOf(r, 50, 1000, math.MaxInt), sampled: oneOf(r, 3, 300, math.MaxInt, math.MaxInt),
		hashOf: oneOf(r, hashOfID, hashOfID, hashOfID, clustered),
	}
}

// draw returns a row whose values are whole, so that their sums do not depend on order.
func (p population) draw() Set {
	n, set := p.IntN(5), Set{Width: p.width}
	if p.IntN(p.long) == 0 {
		n = skewed(p.Rand, 4, 3000)
	}
	for range n {
		set.Hashes = append(set.Hashes, p.hashOf(skewed(p.Rand, 2, p.ids)))
	}
	slices.Sort(set.Hashes)
	set.Hashes = slices.Compact(set.Hashes)
	if p.IntN(p.sampled) == 0 {
		theta := p.hashOf(p.IntN(p.ids))
		set.Hashes = set.under(theta)
		set.setTheta(theta)
	}
	for range len(set.Hashes) * p.width {
		set.Values = append(set.Values, float64(p.IntN(200)-50))
	}
	return set
}

// table is random rows in groups, cut into segments.
type table struct {
	*rand.Rand
	sketchType column.SketchType
	segments   []tableSegment
	byGroup    [][]Set
	entries    int64
}

type tableSegment struct {
	vector  *column.Vector
	cursor  *segment.Cursor
	groupOf []uint32
	// selected says which rows a filter lets through.
	selected []bool
}

func newTable(tb testing.TB, seed uint64) *table {
	r := rand.New(rand.NewPCG(seed, 1))
	p := newPopulation(r)
	t := &table{Rand: r, sketchType: sketchType(oneOf(r, 1, 16, 256, 1024, Exact), p.width), byGroup: make([][]Set, oneOf(r, 1, 1, 7, 300))}
	rows, chance, inRuns := oneOf(r, 3, 200, 2500), oneOf(r, 1, 1, 0.6, 0.05), r.IntN(2) == 0
	for range 1 + r.IntN(3) {
		var seg tableSegment
		sets := make([]Set, 1+r.IntN(rows))
		for row := range sets {
			group := skewed(r, 3, len(t.byGroup))
			if inRuns {
				group = row * len(t.byGroup) / len(sets)
			}
			sets[row] = p.draw()
			seg.groupOf, seg.selected = append(seg.groupOf, uint32(group)), append(seg.selected, r.Float64() < chance)
			if t.entries += int64(len(sets[row].Hashes)); seg.selected[row] {
				t.byGroup[group] = append(t.byGroup[group], sets[row])
			}
		}
		if seg.vector = vectorOf(sketchType(Exact, p.width), sets); r.IntN(4) > 0 {
			seg.cursor = stored(tb, seg.vector)
		}
		t.segments = append(t.segments, seg)
	}
	return t
}

// scan deals batches out to workers, skips some of the rows that their gates allow, and merges the
// workers in a random order. The caller releases the result, even after an error.
func (t *table) scan(resources aggregate.Resources) (total *accumulator, err error) {
	workers := make([]*accumulator, 1+t.IntN(3))
	for i := range workers {
		workers[i] = newAccumulator(t.sketchType, resources)
	}
	for _, seg := range t.segments {
		for from, to := 0, 0; from < seg.vector.Len && err == nil; from = to {
			to = min(from+1+skewed(t.Rand, 3, 3000), seg.vector.Len)
			if err = t.feed(oneOf(t.Rand, workers...), seg, from, to); err == nil && t.IntN(8) == 0 {
				err = t.absorbOrSettle(oneOf(t.Rand, workers...), oneOf(t.Rand, workers...))
			}
		}
	}
	t.Shuffle(len(workers), func(i, j int) { workers[i], workers[j] = workers[j], workers[i] })
	for i := len(workers) - 1; i > 0; i-- {
		if err == nil {
			err = workers[t.IntN(i)].Absorb(workers[i])
		}
		workers[i].Release()
	}
	return workers[0], err
}

func (t *table) absorbOrSettle(into, from *accumulator) error {
	if into == from {
		return into.settle(1)
	}
	return into.Absorb(from)
}

func (t *table) feed(a *accumulator, seg tableSegment, from, to int) error {
	rows, groups, gated := column.Selection{From: from, To: to}, aggregate.Groups{Count: len(t.byGroup)}, t.IntN(4) > 0
	for row := from; row < to; row++ {
		if group := seg.groupOf[row]; seg.selected[row] && (!gated || seg.vector.Entries.Gates[row] <= a.resources.Limits.Of(group)) {
			rows.Picked, groups.IDs = append(rows.Picked, uint32(row)), append(groups.IDs, group)
		}
	}
	if len(rows.Picked) == 0 {
		return nil
	}
	if slices.Min(groups.IDs) == slices.Max(groups.IDs) && t.IntN(4) > 0 {
		groups.Only, groups.IDs = groups.IDs[0], nil
	}
	if seg.cursor == nil {
		return a.Add(groups, new(column.Buffer).Gather(seg.vector, rows.Picked))
	}
	if len(rows.Picked) == to-from {
		rows.Picked = nil
		if joined, err := seg.cursor.ReadJoined([]uint32{uint32(from), uint32(to)}); err == nil && groups.IDs == nil && t.IntN(2) == 0 {
			return a.Add(groups, joined)
		}
	}
	return a.Add(groups, must(seg.cursor.Read(rows)))
}

// compare emits some groups twice, and two that do not exist.
func (t *table) compare(a *accumulator) error {
	groups := column.Sequence(nil, len(t.byGroup)+2)
	groups = append(groups, groups[:2]...)
	t.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	emitted, err := a.Emit(groups)
	if err != nil {
		return err
	}
	viewed := setsOf(must(a.View(groups)))
	for row, got := range setsOf(emitted) {
		want := Set{}
		if int(groups[row]) < len(t.byGroup) {
			want = naiveUnion(t.byGroup[groups[row]], t.sketchType.Size, t.sketchType.Width)
		}
		if !equalSets(&got, &want) || !equalSets(&viewed[row], &want) {
			return fmt.Errorf("group %d has %d hashes below %#x, want %d below %#x, or they differ", groups[row], len(got.Hashes), got.Theta(), len(want.Hashes), want.Theta())
		}
		if err := checkRow(emitted, row, &got, make([]float64, t.sketchType.Width)); err != nil {
			return fmt.Errorf("group %d: %w", groups[row], err)
		}
	}
	return nil
}

func seeds() uint64 {
	if testing.Short() {
		return 40
	}
	return 200
}

func TestUnionsEqualTheirDefinition(t *testing.T) {
	ranked := 0
	for seed := range seeds() {
		table, budget := newTable(t, seed), new(memory.Budget)
		a := must(table.scan(aggregate.Resources{Budget: budget, Workers: 1 + int(seed%3)}))
		if err := table.compare(a); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		if a.Release(); budget.Used() != 0 {
			t.Errorf("seed %d: %d bytes are still charged", seed, budget.Used())
		}
		if cursor := table.segments[0].cursor; cursor != nil && must(cursor.Read(column.Selection{To: 1})).Entries.Ranked != nil {
			ranked++
		}
	}
	if ranked < 5 {
		t.Errorf("only %d tables had a dictionary", ranked)
	}
}

// guessed runs the protocol of aggregate.Guesser from the given limits, and counts the scans.
func (t *table) guessed(limits *aggregate.Limits) (a *accumulator, scans int) {
	for scans = 1; scans <= 3; scans++ {
		a = must(t.scan(aggregate.Resources{Budget: new(memory.Budget), Workers: 2, Limits: limits}))
		if limits = must(guesser{t.sketchType.Size}.Confirm(a)); limits == nil {
			break
		}
		a.Release()
	}
	return a, scans
}

func TestAnyGuessEndsInTheFullMerge(t *testing.T) {
	tooTight, accepted := 0, 0
	for seed := range seeds() {
		table := newTable(t, 1000+seed)
		limit := func() byte { return byte(255 - skewed(table.Rand, 3, 256)) }
		limits := &aggregate.Limits{ByGroup: make([]byte, table.IntN(len(table.byGroup)+1)), Others: oneOf(table.Rand, limit(), aggregate.Open)}
		for group := range limits.ByGroup {
			limits.ByGroup[group] = limit()
		}
		if seed%2 == 0 {
			pilot := must(table.scan(aggregate.Resources{Budget: new(memory.Budget), Workers: 1, Limits: &aggregate.Limits{Others: limit()}}))
			limits = must(guesser{table.sketchType.Size}.Guess(pilot))
		}
		a, scans := table.guessed(limits)
		if scans > 2 {
			t.Fatalf("seed %d: two scans were not enough", seed)
		}
		if err := table.compare(a); err != nil {
			t.Errorf("seed %d, after %d scans: %v", seed, scans, err)
		}
		if tooTight += scans - 1; scans == 1 && limits.Of(0) != aggregate.Open {
			accepted++
		}
	}
	if tooTight < 5 || accepted < 5 {
		t.Errorf("only %d guesses were too tight and %d accepted", tooTight, accepted)
	}
}

// Each row's theta is far below its gate, so a limit that is tightened to the theta skips the row.
func TestScansEndThoughGatesAreWrong(t *testing.T) {
	rows := vectorOf(sketchType(16, 0), []Set{{theta: 1 << 40}, {theta: 1 << 40}})
	const wrongGate = 200
	limits := &aggregate.Limits{ByGroup: []byte{wrongGate, wrongGate - 1}, Others: aggregate.Open}
	for scans := 1; limits != nil; scans++ {
		if scans > 2 {
			t.Fatalf("a third scan is asked for, under %v", limits)
		}
		a := newAccumulator(sketchType(16, 0), aggregate.Resources{Budget: new(memory.Budget), Limits: limits})
		for group := range uint32(2) {
			if limits.Of(group) >= wrongGate {
				if err := a.Add(aggregate.Groups{Only: group, Count: 2}, new(column.Buffer).Gather(rows, []uint32{group})); err != nil {
					t.Fatal(err)
				}
			}
		}
		limits = must(guesser{16}.Confirm(a))
	}
}

// With exactly size hashes below the limit, the next one, which is theta, is still unknown.
func TestAGuessNeedsOneHashMoreThanTheSize(t *testing.T) {
	const size, limit = 16, 200
	ceiling := ceilingOf(limit)
	for below, accepted := range map[int]bool{size: false, size + 1: true} {
		row := Set{}
		for i := range size + 2 {
			row.Hashes = append(row.Hashes, ceiling-uint64(below)+uint64(i))
		}
		a := newAccumulator(sketchType(size, 0), aggregate.Resources{Budget: new(memory.Budget), Limits: &aggregate.Limits{ByGroup: []byte{limit}, Others: aggregate.Open}})
		must(0, a.Add(aggregate.Groups{Count: 1}, vectorOf(sketchType(Exact, 0), []Set{row})))
		if again := must(guesser{size}.Confirm(a)); (again == nil) != accepted {
			t.Errorf("with %d hashes below the limit, the next scan is under %v", below, again)
		}
	}
}

func TestATinyBudgetGivesTheAnswerOrItsError(t *testing.T) {
	refused, answered := 0, 0
	for seed := range seeds() {
		table := newTable(t, 2000+seed)
		budget := &memory.Budget{Limit: 1 << (12 + table.IntN(10))}
		a, err := table.scan(aggregate.Resources{Budget: budget, Workers: 2})
		if err == nil {
			err = table.compare(a)
		}
		switch {
		case errors.Is(err, memory.ErrBudget):
			refused++
		case err != nil:
			t.Errorf("seed %d: %v", seed, err)
		default:
			answered++
		}
		if a.Release(); budget.Used() != 0 {
			t.Errorf("seed %d: %d bytes are still charged", seed, budget.Used())
		}
	}
	if refused < 5 || answered < 5 {
		t.Errorf("only %d were refused and %d answered", refused, answered)
	}
}

// The entries take 8 MB, but their unions are small.
func TestMemoryFollowsTheUnionsAndNotTheInput(t *testing.T) {
	for name, shape := range map[string]struct{ ids, size, width int }{
		"trimmed": {1 << 40, 256, 0}, "repeats": {500, Exact, 0}, "trimmed tuples": {1 << 40, 256, 1}, "repeated tuples": {500, Exact, 2},
	} {
		r := rand.New(rand.NewPCG(3, 3))
		p := population{Rand: r, ids: shape.ids, width: shape.width, long: math.MaxInt, sampled: math.MaxInt, hashOf: hashOfID}
		sets, groups := make([]Set, 5000), aggregate.Groups{Count: 4}
		for row := range sets {
			sets[row], groups.IDs = p.draw(), append(groups.IDs, uint32(row%4))
		}
		v := vectorOf(sketchType(shape.size, shape.width), sets)
		a := newAccumulator(v.Type.Sketch, aggregate.Resources{Budget: &memory.Budget{Limit: 2 << 20}, Workers: 1})
		const rounds = 100
		for range rounds {
			if err := a.Add(groups, v); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		for group, got := range setsOf(must(a.Emit([]uint32{0, 1, 2, 3}))) {
			var own []Set
			for row := group; row < len(sets); row += 4 {
				own = append(own, sets[row])
			}
			want := naiveUnion(own, shape.size, shape.width)
			for i := range want.Values {
				want.Values[i] *= rounds
			}
			if !equalSets(&got, &want) {
				t.Errorf("%s: group %d is wrong", name, group)
			}
		}
	}
}

// So many entries are scattered, sorted and emitted by several goroutines.
func TestLargeUnionsOnAnyNumberOfWorkers(t *testing.T) {
	for _, width := range []int{0, 2} {
		r := rand.New(rand.NewPCG(4, 4))
		p := population{Rand: r, ids: 150_000, width: width, long: 20, sampled: math.MaxInt, hashOf: hashOfID}
		large := &table{Rand: r, sketchType: sketchType([]int{Exact, 0, 4096}[width], width), byGroup: make([][]Set, 40)}
		sets, seg := make([]Set, 8000), tableSegment{}
		for row := range sets {
			group := skewed(r, 5, len(large.byGroup))
			sets[row] = p.draw()
			large.byGroup[group] = append(large.byGroup[group], sets[row])
			seg.groupOf, seg.selected = append(seg.groupOf, uint32(group)), append(seg.selected, true)
		}
		seg.vector = vectorOf(large.sketchType, sets)
		seg.cursor = stored(t, seg.vector)
		large.segments = []tableSegment{seg}
		for _, workers := range []int{1, 3} {
			if err := large.compare(must(large.scan(aggregate.Resources{Budget: new(memory.Budget), Workers: workers}))); err != nil {
				t.Errorf("width %d, %d workers: %v", width, workers, err)
			}
		}
	}
}

func TestSumsAreMadeInTheOrderOfArrival(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	p := population{Rand: r, ids: 300, width: 1, long: 100, sampled: math.MaxInt, hashOf: hashOfID}
	sets := make([]Set, 40_000)
	for row := range sets {
		sets[row] = p.draw()
		for i := range sets[row].Values {
			sets[row].Values[i] = r.NormFloat64() * math.Exp(10*r.Float64())
		}
	}
	want, v := naiveUnion(sets, 128, 1), vectorOf(sketchType(128, 1), sets)
	for _, states := range []*column.Vector{v, must(stored(t, v).Read(column.Selection{To: v.Len}))} {
		a := newAccumulator(v.Type.Sketch, aggregate.Resources{Budget: new(memory.Budget), Workers: 3})
		must(0, a.Add(aggregate.Groups{Count: 1}, states))
		if got := setsOf(must(a.Emit([]uint32{0}))); !equalSets(&got[0], &want) {
			t.Errorf("the sums start %v, want %v", got[0].Values[:3], want.Values[:3])
		}
	}
}

func TestGatesAndCeilingsAgree(t *testing.T) {
	for limit := range byte(gate.TopHash) {
		if ceiling := ceilingOf(limit); gate.OfHash(ceiling-1) != limit || gate.OfHash(ceiling) != limit+1 || gate.OfHash(ceiling|thetaFlag) != limit+1 {
			t.Errorf("limit %d has the ceiling %#x, between gates %d and %d", limit, ceiling, gate.OfHash(ceiling-1), gate.OfHash(ceiling))
		}
	}
	// Files hold gates, so their values may never change.
	for hash, want := range map[uint64]byte{1: 0, 1<<31 + 1<<29 - 1: 0, 1 << 32: 7, 1 << 62: 247, 3 << 61: 251, MaxTheta - 1: 254} {
		if got := gate.OfHash(hash); got != want {
			t.Errorf("the gate of %#x is %d, want %d", hash, got, want)
		}
	}
}

// Workers number the groups as they meet them. Here about half of the entries are repeats, so it is a
// close call whether to compact them.
func TestSumsDoNotDependOnHowGroupsAreNumbered(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	sets := make([]Set, firstReview+5000)
	for row := range sets {
		sets[row] = Set{Hashes: []uint64{hashOfID(row % (firstReview / 2))}, Values: []float64{r.Float64()}, Width: 1}
	}
	v := vectorOf(sketchType(Exact, 1), sets)
	var want Set
	for _, groups := range []aggregate.Groups{{Count: 1}, {Only: 1, Count: 2}, {Only: 2, Count: 3}, {Only: 3, Count: 4}, {Count: 2 * firstReview}} {
		resources := aggregate.Resources{Budget: new(memory.Budget), Workers: 1}
		total, morsel := newAccumulator(v.Type.Sketch, resources), newAccumulator(v.Type.Sketch, resources)
		must(0, errors.Join(total.Add(groups, vectorOf(v.Type.Sketch, sets[:1000])), morsel.Add(groups, v), total.Absorb(morsel)))
		if got := setsOf(must(total.Emit([]uint32{groups.Only})))[0]; groups.Count == 1 {
			want = got
		} else if !equalSets(&got, &want) {
			t.Errorf("group %d of %d has other sums", groups.Only, groups.Count)
		}
	}
}

func TestGuessesAreRarelyTooTightAndNotFarTooLoose(t *testing.T) {
	const groups, ids, size = 40, 12_000, 1024
	g, sets, all := guesser{size}, make([]Set, groups), aggregate.Groups{IDs: column.Sequence(nil, groups), Count: groups}
	for group := range sets {
		for id := range ids {
			sets[group].Hashes = append(sets[group].Hashes, hashOfID(group*ids+id))
		}
		slices.Sort(sets[group].Hashes)
	}
	scan := func(limits *aggregate.Limits) *accumulator {
		a := newAccumulator(sketchType(size, 0), aggregate.Resources{Budget: new(memory.Budget), Workers: 1, Limits: limits})
		must(0, a.Add(all, vectorOf(sketchType(Exact, 0), sets)))
		return a
	}
	a := scan(must(g.Guess(scan(&aggregate.Limits{Others: g.Pilot(groups*ids, 2)}))))
	if logged := a.log.entries; must(g.Confirm(a)) != nil || logged > groups*size*3/2 {
		t.Errorf("the guess was too tight, or let in %d entries where %d are needed", logged, groups*size)
	}
}
