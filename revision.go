package ogham

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// revision is a change to the segments that one table has when the change commits.
type revision struct {
	table string
	// group picks the sets of segments to revise together. When it is nil, each is revised alone.
	group  func(t *manifest.Table, segments []manifest.Segment) [][]manifest.Segment
	revise func(ctx context.Context, t *manifest.Table, inputs []manifest.Segment) (outcome, error)
	// optional work changes no answer, and is not worth making other writers wait for.
	optional bool
	// cleared is the time from which every row goes.
	cleared []query.Interval

	done []revised
}

// outcome is what becomes of some segments. The zero value leaves them as they are.
type outcome struct {
	replaced bool
	outputs  []manifest.Segment
	// rows counts those that were removed or changed, in all or by column.
	rows     int64
	byColumn map[string]int64
}

type revised struct {
	inputs []manifest.Segment
	outcome
}

// catchUp forgets the work whose inputs have gone from t, and revises the segments that it has not seen.
func (r *revision) catchUp(ctx context.Context, s *Store, t *manifest.Table, locked bool) error {
	unseen := r.forgetStale(s, t)
	if len(unseen) == 0 || locked && r.optional {
		return nil
	}
	groups := slices.Collect(slices.Chunk(unseen, 1))
	if r.group != nil {
		groups = r.group(t, unseen)
	}
	for _, inputs := range groups {
		result, err := r.revise(ctx, t, inputs)
		if !locked && errors.Is(err, fs.ErrNotExist) && s.anyGone(inputs) {
			continue
		} else if err != nil {
			return err
		}
		r.done = append(r.done, revised{inputs, result})
	}
	return nil
}

func (s *Store) anyGone(segments []manifest.Segment) bool {
	m, err := s.latest()
	if err != nil {
		return false
	}
	live := m.IDs()
	return slices.ContainsFunc(segments, func(seg manifest.Segment) bool { return !live[seg.ID] })
}

func (r *revision) forgetStale(s *Store, t *manifest.Table) (unseen []manifest.Segment) {
	if t == nil {
		r.discard(s)
		return nil
	}
	fresh := map[string]bool{}
	for _, seg := range t.Segments {
		fresh[seg.ID] = true
	}
	r.done = slices.DeleteFunc(r.done, func(work revised) bool {
		if slices.ContainsFunc(work.inputs, func(seg manifest.Segment) bool { return !fresh[seg.ID] }) {
			s.dir.Discard(work.outputs)
			return true
		}
		for _, seg := range work.inputs {
			delete(fresh, seg.ID)
		}
		return false
	})
	return slices.DeleteFunc(slices.Clone(t.Segments), func(seg manifest.Segment) bool { return !fresh[seg.ID] })
}

func (r *revision) discard(s *Store) {
	for _, work := range r.done {
		s.dir.Discard(work.outputs)
	}
	r.done = nil
}

// changes returns the segments that the revision takes away, and those that it leaves in their place.
func (r *revision) changes() (inputs, outputs []manifest.Segment) {
	for _, work := range r.done {
		if work.replaced {
			inputs, outputs = append(inputs, work.inputs...), append(outputs, work.outputs...)
		}
	}
	return inputs, outputs
}

func (r *revision) rows() (rows int64) {
	for _, work := range r.done {
		rows += work.rows
	}
	return rows
}

func (r *revision) apply(next *manifest.Manifest) {
	inputs, outputs := r.changes()
	if len(inputs)+len(r.cleared) == 0 || next.Tables[r.table] == nil {
		return
	}
	replaced := map[string]bool{}
	for _, seg := range inputs {
		replaced[seg.ID] = true
	}
	t := next.Edit(r.table)
	t.Segments = slices.DeleteFunc(t.Segments, func(seg manifest.Segment) bool { return replaced[seg.ID] })
	addSegments(t, outputs)
	lapseContents(t, r.cleared)
	if len(t.Segments) == 0 {
		for i := range t.Columns {
			t.Columns[i].Type.Sketch.Spellings = 0 // no id is left for a new spelling to repeat
		}
	}
}

// revise commits one revision of a table that must exist.
func (t *Table) revise(ctx context.Context, what string, r *revision) error {
	s := t.store
	r.table = t.name
	return s.write(func() error {
		return s.commit(ctx, what, []*revision{r}, func(next *manifest.Manifest) error {
			if next.Tables[t.name] == nil {
				return s.noTable(next, t.name)
			}
			return nil
		})
	})
}
