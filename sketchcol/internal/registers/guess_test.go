package registers

import (
	"math/rand/v2"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

// scanUnder merges the rows that pass the limits, as the engine does, and returns their number.
func (t table) scanUnder(random *rand.Rand, limits *aggregate.Limits) (*accumulator, int) {
	var passed []uint32
	for row, gate := range vectorOf(MaxLgK, t.rows...).Entries.Gates {
		if gate <= limits.Of(t.groups[row]) {
			passed = append(passed, uint32(row))
		}
	}
	return must(t.feed(random, passed, aggregate.Resources{Budget: new(memory.Budget), Limits: limits})), len(passed)
}

// scanUntilSure checks the answer that is first confirmed, and returns the scans and rows that it took.
func (t table) scanUntilSure(test *testing.T, seed uint64, limits *aggregate.Limits) (scans, rows int) {
	random, groups := rand.New(rand.NewPCG(seed, 3)), column.Sequence(nil, t.count)
	for scans = 1; scans <= MaxValue; scans++ {
		a, passed := t.scanUnder(random, limits)
		rows += passed
		if limits = must(guesser{t.lgK}.Confirm(a)); limits == nil {
			if i := differingRow(test, must(a.Emit(groups)), t.want(groups)); i >= 0 {
				test.Fatalf("seed %d: group %d was confirmed, but is not the full merge", seed, i)
			}
			return scans, rows
		}
	}
	test.Fatalf("seed %d: the scans never end", seed)
	return scans, rows
}

// tableOfIDs has a row for each id, which leaves a scan nothing but the coupons that its limit asks for.
func tableOfIDs(seed uint64, lgK int, sizes ...int) table {
	t := table{lgK: lgK, count: len(sizes)}
	for group, size := range sizes {
		for range size {
			t.rows = append(t.rows, Row{Coupons: []uint32{couponOfID(seed<<32 + uint64(len(t.rows)))}})
			t.groups = append(t.groups, uint32(group))
		}
	}
	return t
}

func TestAnyLimitsEndInTheFullMerge(t *testing.T) {
	accepted, refused := 0, 0
	for seed := range trials(240) {
		random := rand.New(rand.NewPCG(seed, 4))
		table := tableOfIDs(seed, 4, random.IntN(12_000), random.IntN(3000))
		if seed%2 == 0 {
			table = randomTable(random, 4+random.IntN(5))
		}
		limits := &aggregate.Limits{ByGroup: make([]byte, table.count-random.IntN(2)), Others: aggregate.Open}
		for i := range limits.ByGroup {
			limits.ByGroup[i] = gateFor(byte(2 + random.IntN(10)))
		}
		if random.IntN(8) == 0 {
			limits.Others = byte(random.IntN(70))
		}
		if scans, rows := table.scanUntilSure(t, seed, limits); scans > 1 {
			refused++
		} else if rows < len(table.rows) {
			accepted++
		}
	}
	if accepted < 10 || refused < 10 {
		t.Errorf("%d guesses held and %d failed: too few of one to test it", accepted, refused)
	}
}

// A sketch made elsewhere keeps its estimate only while it is alone, and a skipped row is company.
func TestASkippedRowStillEndsAnEstimate(t *testing.T) {
	full := rowOfIDs(rand.New(rand.NewPCG(1, 2)), 100_000, 1<<30, 4)
	full.HIP = 100_000
	both := table{lgK: 4, count: 1, groups: []uint32{0, 0}, rows: []Row{full, {Coupons: []uint32{Coupon(1, 1)}}}}
	if scans, _ := both.scanUntilSure(t, 0, &aggregate.Limits{ByGroup: []byte{gateFor(5)}, Others: aggregate.Open}); scans != 2 {
		t.Errorf("%d scans", scans)
	}
}

func TestGuessesSkipMostRowsAndSeldomFail(t *testing.T) {
	const lgK = 6
	var runs, scans, read, all int
	for seed := range trials(8) {
		ids := 150_000 + 15_000*int(seed)
		table, g := tableOfIDs(seed, lgK, ids, 500, 3), guesser{lgK}
		limit := g.Pilot(int64(ids), 1)
		if limit == aggregate.Open {
			t.Fatalf("no pilot for %d entries", ids)
		}
		pilot, sampled := table.scanUnder(rand.New(rand.NewPCG(seed, 5)), &aggregate.Limits{Others: limit})
		n, rows := table.scanUntilSure(t, seed, must(g.Guess(pilot)))
		runs, scans, read, all = runs+1, scans+n, read+sampled+rows, all+len(table.rows)
	}
	if scans-runs > runs/4 || read > all/15 {
		t.Errorf("%d runs took %d scans, and read %d rows of %d", runs, scans, read, all)
	}
	if limit := (guesser{12}).Pilot(100_000, 1); limit != aggregate.Open {
		t.Errorf("a scan too small to fill its registers has the pilot %d", limit)
	}
}
