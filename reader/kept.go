package reader

import (
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
)

// selected is the rows of a piece that pass the filters, once they have been found.
type selected struct {
	runs    rowRuns
	rows    mask // unless the runs are few
	summary Summary
	known   bool
}

// entriesOf returns how many entries the rows have in a sketch column. It counts the rows between too, unless the runs are few.
func (s *selected) entriesOf(pc piece, name string) (entries int64, err error) {
	stored := pc.seg.Column(name)
	if stored == nil || !s.runs.few {
		return entriesIn(pc, name), nil
	}
	for _, run := range s.runs.all() {
		n, err := stored.EntriesIn(run.from, run.to)
		if entries += int64(n); err != nil {
			return 0, err
		}
	}
	return entries, nil
}

// keeper is the memory in which a scan of several passes keeps its rows, so that it filters them once.
type keeper struct {
	pieces []selected
	words  []uint64
	share  memory.Share
}

var keepers = sync.Pool{New: func() any { return new(keeper) }}

// keepRows gives each piece a place for its rows, if that takes little of the budget. Call release after the scan.
func keepRows(morsels []morsel, budget *memory.Budget) (release func()) {
	wordsFor := func(pc piece) int { return (pc.to-pc.from)/64 + 2 }
	pieces, words := 0, 0
	for _, m := range morsels {
		for _, pc := range m {
			pieces, words = pieces+1, words+wordsFor(pc)
		}
	}
	k := keepers.Get().(*keeper)
	k.share.Budget = budget
	release = func() {
		k.share.Release()
		keepers.Put(k)
	}
	if budget.Limit > 0 && int64(8*words) > budget.Limit/16 || k.share.Hold(8*words) != nil {
		return release
	}
	k.pieces, k.words = column.Resize(k.pieces, pieces), column.Resize(k.words, words)
	places, room := k.pieces, k.words
	for _, m := range morsels {
		for i, pc := range m {
			n := wordsFor(pc)
			places[0] = selected{rows: mask{words: room[:n:n]}}
			m[i].kept, places, room = &places[0], places[1:], room[n:]
		}
	}
	return release
}
