package reader

import (
	"bytes"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/segment"
)

// bytesPerRow is how much of a column's entries can be run over in the time that it takes to pick out one row.
const bytesPerRow = 256

// joiner reads the sketches of adjacent rows that share a group as one row. A union then runs over
// their entries a vector at a time, and never learns where each row ends.
type joiner struct {
	// stored is nil when the piece's rows cannot be joined.
	stored        *segment.Column
	cursor        segment.Cursor
	edges, groups []uint32
}

func (j *joiner) enter(stored *segment.Column, joins bool) {
	if j.stored = nil; joins && stored != nil && stored.Joinable() {
		j.stored = stored
		j.cursor.Reset(stored)
	}
}

// pays reports whether joining a range of rows is quicker than picking out so many of them.
func (j *joiner) pays(from, to, picked int) (bool, error) {
	if j.stored == nil {
		return false, nil
	}
	entries, err := j.stored.EntriesIn(from, to)
	return entries*j.stored.Type().Sketch.EntryBytes <= bytesPerRow*picked, err
}

// join returns a row for each run, and the rows' groups. A row whose gate is 0 splits its run and stands alone.
func (j *joiner) join(first int, ends []uint32, groups aggregate.Groups) (*column.Vector, aggregate.Groups, error) {
	gates, err := j.stored.Gates(first, first+int(ends[len(ends)-1]))
	if err != nil {
		return nil, groups, err
	}
	j.edges, j.groups = append(j.edges[:0], uint32(first)), j.groups[:0]
	at, alone := 0, nextAlone(gates, 0)
	for run, end := range ends {
		for at < int(end) {
			if at == alone {
				at, alone = at+1, nextAlone(gates, at+1)
			} else {
				at = min(alone, int(end))
			}
			j.edges, j.groups = append(j.edges, uint32(first+at)), append(j.groups, groups.Of(run))
		}
	}
	joined, err := j.cursor.ReadJoined(j.edges)
	return joined, aggregate.Groups{IDs: j.groups, Count: groups.Count}, err
}

func nextAlone(gates []byte, from int) int {
	if i := bytes.IndexByte(gates[from:], 0); i >= 0 {
		return from + i
	}
	return len(gates)
}
