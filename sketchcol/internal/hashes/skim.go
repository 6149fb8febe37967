package hashes

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

const (
	// leastSkimmed is how many entries of the average row must pass for skimming to beat a sieve.
	leastSkimmed = 24
	// Joined rows are fetched so many entries ahead, and sorted ones so many rows.
	entriesAhead = 256
	rowsAhead    = 4
)

// skims reports whether rows are to be logged one at a time, each as a run, rather than sieved.
func (a *accumulator) skims(groups aggregate.Groups, states *column.Vector) bool {
	const probes = 8
	e := &states.Entries
	if e.Joined || e.Ranked != nil || a.log.width > 0 || states.Len == 0 {
		return e.Joined
	}
	passing := 0
	for probe := range probes {
		row := probe * states.Len / probes
		passing += min(expectedBelow(int(e.Ends[row]-e.Starts[row]), a.ceilings[groups.Of(row)]), 3*leastSkimmed)
	}
	return passing >= probes*leastSkimmed
}

// expectedBelow returns about how many of n hashes are below a ceiling.
func expectedBelow(n int, ceiling uint64) int { return int(uint64(n) * (ceiling >> 33) >> 30) }

// skim copies each row's hashes that are below its group's ceiling straight to the log.
func (a *accumulator) skim(groups aggregate.Groups, states *column.Vector) error {
	e := &states.Entries
	for row, start := range e.Starts[:states.Len] {
		group, hashes := groups.Of(row), e.Hashes[start:e.Ends[row]]
		var err error
		if e.Joined {
			_, err = a.logBelow(group, hashes, entriesAhead)
		} else {
			err = a.logSorted(group, hashes, int(e.Starts[min(row+rowsAhead, states.Len-1)])-int(start))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// logSorted reads a sorted row a step at a time, for as long as all of a step passes.
func (a *accumulator) logSorted(group uint32, hashes []uint64, ahead int) error {
	step := (expectedBelow(len(hashes), a.ceilings[group]) + 16) &^ 7
	for len(hashes) > 0 {
		n := min(step, len(hashes))
		if kept, err := a.logBelow(group, hashes[:n], ahead); kept < n || err != nil {
			return err
		}
		hashes, step = hashes[n:], max(step/4, 8)&^7
	}
	return nil
}

// logBelow logs the entries that are below a group's ceiling, lowers that to any theta among them, and
// returns how many it logged.
func (a *accumulator) logBelow(group uint32, entries []uint64, ahead int) (logged int, err error) {
	for len(entries) > 0 {
		if a.log.free() == 0 {
			if err := a.review(); err != nil {
				return 0, err
			}
			if err := a.charge(a.log.chunkRoom()); err != nil {
				return 0, err
			}
		}
		c := a.log.tail()
		kept, read, marked := kernel.KeepBelow(c.hashes[c.n:], entries, a.ceilings[group], ahead)
		if marked {
			kept = a.dropThetas(group, c.hashes[c.n:][:kept])
		}
		if kept > 0 {
			c.claim(group, kept)
		}
		a.log.entries, logged, entries = a.log.entries+kept, logged+kept, entries[read:]
	}
	return logged, nil
}

// dropThetas lowers a group's ceiling to the thetas among some entries, and keeps and counts the others.
func (a *accumulator) dropThetas(group uint32, entries []uint64) (kept int) {
	for _, entry := range entries {
		if entry >= thetaFlag {
			a.lowerTo(group, entry)
		} else {
			entries[kept] = entry
			kept++
		}
	}
	return kept
}
