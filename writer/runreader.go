package writer

import (
	"fmt"
	"slices"
	"sort"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/segment"
)

// runReader reads a run from start to end, with one file mapped at a time, and removes each as it goes.
type runReader struct {
	*job
	files      run
	seg        *segment.Segment // files[0], once it is open
	cursors    []segment.Cursor
	partitions column.Buffer
	// The rows on offer run from from up to to, and end with last.
	from, to int
	last     key
}

func newRunReader(j *job, files run) *runReader {
	return &runReader{job: j, files: files, cursors: make([]segment.Cursor, len(j.plan.fields))}
}

func (r *runReader) finished() bool { return len(r.files) == 0 }

func (r *runReader) open() (err error) {
	f := r.files[0]
	if r.seg, err = segment.Open(r.disk.fs, r.disk.path(f.Name)); err != nil {
		return err
	}
	if r.seg.Info() != f.Info {
		return fmt.Errorf("%w: %s is not the file that was written there", segment.ErrCorrupt, r.seg.Path())
	}
	for i, field := range r.plan.fields {
		r.cursors[i].Reset(r.seg.Column(field.Name))
	}
	r.from, r.to = 0, 0
	return nil
}

func (r *runReader) close() {
	if r.seg == nil {
		return
	}
	for i := range r.cursors {
		r.cursors[i].Reset(nil)
	}
	r.seg.Release()
	r.seg = nil
}

// read returns a range of rows, with the first so many fields. It runs under the segment's guard.
func (r *runReader) read(from, to, fields int) (_ rows, err error) {
	stored := make([]*column.Vector, fields)
	for i := range stored {
		if stored[i], err = r.cursors[i].Read(column.Selection{From: from, To: to}); err != nil {
			return rows{}, err
		}
	}
	return rows{keys: r.plan.keysOf(stored, &r.partitions), states: stored[r.plan.firstMetric():], n: to - from}, nil
}

// offer returns the last key of the next rows. They reach past the next mark, which may be a row away.
func (r *runReader) offer() (key, error) {
	if r.seg == nil {
		if err := r.open(); err != nil {
			return nil, err
		}
	}
	marks := r.files[0].marks
	next, _ := slices.BinarySearch(marks, uint32(r.from+1))
	to := int(marks[min(next+1, len(marks)-1)])
	if to == r.to {
		return r.last, nil
	}
	r.to = to
	err := r.seg.Guard(func() error {
		row, err := r.read(to-1, to, r.plan.firstMetric())
		if err == nil {
			r.last, err = keyAt(row.keys, 0)
		}
		return err
	})
	return r.last, err
}

// giveUpTo groups the offered rows that are below a bound, or if inclusive not above it.
func (r *runReader) giveUpTo(bound key, inclusive bool, out *sorter) error {
	err := r.seg.Guard(func() error {
		end, err := r.search(bound, inclusive)
		if err != nil || end == r.from {
			return err
		}
		given, err := r.read(r.from, end, len(r.cursors))
		if err != nil {
			return err
		}
		r.from = end
		return out.group(given)
	})
	if f := r.files[0]; err == nil && r.from == f.Rows {
		r.close()
		r.files = r.files[1:]
		return r.disk.remove(f.Name)
	}
	return err
}

func (r *runReader) search(bound key, inclusive bool) (end int, err error) {
	end = r.from + sort.Search(r.to-r.from, func(i int) bool {
		row, failed := r.read(r.from+i, r.from+i+1, r.plan.firstMetric())
		if failed != nil {
			err = failed
			return true
		}
		order := compareRow(row.keys, 0, bound)
		return order > 0 || order == 0 && !inclusive
	})
	return end, err
}
