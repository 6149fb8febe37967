package hashes

import (
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

func estimateOf(set Set) float64 {
	return float64(len(set.Hashes)) / (float64(max(set.Theta(), 1)) / hashSpace)
}

func TestLeadersUnderAnyCutAreCompleteAndAhead(t *testing.T) {
	found, refused := 0, 0
	for seed := range 3 * seeds() {
		table := newTable(t, 3000+seed)
		if len(table.byGroup) == 1 || table.sketchType.Size == Exact {
			continue
		}
		n, cut := 1+table.IntN(3), &aggregate.Limits{ByGroup: make([]byte, table.IntN(3)), Others: byte(253 - skewed(table.Rand, 3, 80))}
		for group := range cut.ByGroup {
			cut.ByGroup[group] = cut.Others - byte(table.IntN(12))
		}
		a := must(table.scan(aggregate.Resources{Budget: new(memory.Budget), Workers: 2, Limits: cut}))
		leaders := must(guesser{table.sketchType.Size}.Leaders(a, n))
		if leaders == nil {
			refused++
			continue
		}
		found++
		var ahead []float64
		bestLeftOut, sets := 0.0, setsOf(must(a.Emit(leaders)))
		for group, rows := range table.byGroup {
			want := naiveUnion(rows, table.sketchType.Size, table.sketchType.Width)
			if i := slices.Index(leaders, uint32(group)); i < 0 {
				bestLeftOut = max(bestLeftOut, estimateOf(want))
			} else if ahead = append(ahead, estimateOf(want)); !equalSets(&sets[i], &want) {
				t.Errorf("seed %d: leader %d is not its full merge", seed, group)
			}
		}
		if slices.Sort(ahead); ahead[len(ahead)-n] <= bestLeftOut+1 {
			t.Errorf("seed %d: a group of %v was left out of the top %d of %v", seed, bestLeftOut, n, ahead)
		}
	}
	if found < 3 || refused < 3 {
		t.Errorf("only %d cuts found leaders, and %d were too tight", found, refused)
	}
}

func TestACutFindsFewLeadersAmongManyGroups(t *testing.T) {
	const groups, size, n = 200, 1024, 3
	g, sets, all := guesser{size}, make([]Set, groups), aggregate.Groups{IDs: column.Sequence(nil, groups), Count: groups}
	for group := range sets {
		for id := range 60_000 / (group + 1) {
			sets[group].Hashes = append(sets[group].Hashes, hashOfID(group<<20+id))
		}
		slices.Sort(sets[group].Hashes)
	}
	scan := func(limits *aggregate.Limits) *accumulator {
		a := newAccumulator(sketchType(size, 0), aggregate.Resources{Budget: new(memory.Budget), Workers: 1, Limits: limits})
		must(0, a.Add(all, vectorOf(sketchType(Exact, 0), sets)))
		return a
	}
	pilot := scan(&aggregate.Limits{Others: g.Pilot(350_000, 2)})
	leaders := must(g.Leaders(scan(g.Cut(pilot, must(g.Guess(pilot)), n)), n))
	if len(leaders) < n || len(leaders) > 2*n || !slices.Equal(leaders[:n], []uint32{0, 1, 2}) {
		t.Errorf("the leaders are %v", leaders)
	}
}
