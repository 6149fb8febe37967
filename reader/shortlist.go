package reader

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/segment"
)

const (
	// sparsestTested is the number of rows to a wanted one up to which testing a shortlist's rows beats reading the wanted ones.
	sparsestTested = 32
	// sparsestJoined is the number of places to a pick up to which it is quicker to run over them all.
	sparsestJoined = 8
)

// shortlister is a grouper's state while it feeds one metric from a shortlist.
type shortlister struct {
	list   *segment.Shortlist
	metric int
	limit  byte
	// only is the group of every row, unless they are keyed.
	only  aggregate.Groups
	keyed bool

	places     mask
	rows, kept []uint32
	cursor     segment.ShortlistCursor
}

// addShortlisted feeds a metric from its column's shortlist, if that holds all it needs and is the quicker way.
func (w *grouper) addShortlisted(metric, from, to int, limit byte, only *aggregate.Groups) (fed bool, err error) {
	f, s := w.feeders[metric], &w.shortlister
	if f.gates == nil {
		return false, nil
	}
	if s.list = f.gated.Shortlist(limit); s.list == nil {
		return false, nil
	}
	if s.metric, s.limit, s.keyed = metric, limit, only == nil; only != nil {
		s.only = *only
	}
	var runs rowRuns
	if runs.find(f.rows, from, to); !runs.few {
		if f.rows.countAbout(from, to) < (to-from)/sparsestTested {
			return false, nil
		}
		return true, w.addListed(from, to, f.rows)
	}
	for _, run := range runs.all() {
		if err := w.addListed(run.from, run.to, nil); err != nil {
			return false, err
		}
	}
	return true, nil
}

// addListed adds the listed entries of a range of rows: those that are wanted, or all if that is nil.
func (w *grouper) addListed(from, to int, wanted *mask) error {
	if err := w.addUnlisted(from, to); err != nil {
		return err
	}
	s := &w.shortlister
	first, end, err := s.list.Between(from, to)
	if first == end || err != nil {
		return err
	}
	s.places.fill(first, end)
	gates, err := s.list.Gates(s.places.base(), end)
	if err != nil {
		return err
	}
	kernel.KeepAtMost(s.places.words, gates, s.limit)
	if !s.keyed && wanted == nil && w.feeders[s.metric].metric.Joins && s.places.countAbout(first, end) >= (end-first)/sparsestJoined {
		return w.feedListed(column.Selection{From: first, To: end}, s.only)
	}
	return w.batches.each(&s.places, first, end, func(places column.Selection) (err error) {
		if s.keyed || wanted != nil {
			if s.rows, err = s.list.Rows(s.rows, places, from, to); err != nil {
				return err
			}
		}
		if wanted != nil {
			if places = s.keepWanted(places, wanted); len(s.rows) == 0 {
				return nil
			}
		}
		if !s.keyed {
			return w.feedListed(places, s.only)
		}
		places, groups, ends, err := w.assign(picked(s.rows), places)
		if err != nil {
			return err
		}
		return w.feedListed(places, w.byRow(groups, ends))
	})
}

func (w *grouper) addUnlisted(from, to int) (err error) {
	if w.run.piloting {
		return nil
	}
	s := &w.shortlister
	if s.rows, err = s.list.Unlisted(s.rows, from, to); err != nil {
		return err
	}
	wanted := w.feeders[s.metric].rows
	s.rows = slices.DeleteFunc(s.rows, func(row uint32) bool { return wanted.bit(row) == 0 })
	for rows := range slices.Chunk(s.rows, batchRows) {
		if batch := picked(rows); s.keyed {
			err = w.addToGroups(s.metric, batch)
		} else {
			err = w.feed(s.metric, batch, s.only)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepWanted returns the places whose rows are wanted, and keeps only those rows.
func (s *shortlister) keepWanted(places column.Selection, wanted *mask) column.Selection {
	if places.Picked == nil {
		s.kept = appendRows(s.kept[:0], places)
		places.Picked = s.kept
	}
	s.kept = column.Resize(s.kept, len(s.rows))
	rows, kept, all, n := s.rows, s.kept, places.Picked[:len(s.rows)], 0
	words, base := wanted.words, uint32(wanted.base())
	for i, row := range rows {
		rows[n], kept[n] = row, all[i]
		n += int(words[(row-base)>>6] >> (row & 63) & 1)
	}
	s.rows, places.Picked = rows[:n], kept[:n]
	return places
}

func (w *grouper) feedListed(places column.Selection, groups aggregate.Groups) error {
	s := &w.shortlister
	f, read := w.feeders[s.metric], s.cursor.Read
	if groups.IDs == nil && f.metric.Joins {
		read = s.cursor.ReadJoined
	}
	listed, err := read(s.list, places)
	if err != nil {
		return err
	}
	return w.feedStored(s.metric, groups, listed)
}
