package writer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"runtime"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// What the zero values of Options select.
const (
	DefaultMemoryBudget    = 1 << 30
	DefaultMaxSegmentRows  = 5_000_000
	DefaultMaxSegmentBytes = 512 << 20
)

// Options says where and how to write. The zero value writes to the current directory.
type Options struct {
	FS  vfs.FS // nil selects the operating system's
	Dir string // which exists
	// NewName returns an unused name for a file in Dir. Calls never overlap. nil selects random names.
	NewName func() string
	// Workers of 1 keeps all the work on the caller's goroutine. 0 selects GOMAXPROCS.
	Workers int
	// MemoryBudget bounds the bytes that the writer holds, besides the batch in hand. A single row
	// larger than that is still written.
	MemoryBudget   int64
	MaxSegmentRows int
	// MaxSegmentBytes limits a segment's size before encoding. So do 2 GiB and a sixth of
	// MemoryBudget, as a segment is built in memory.
	MaxSegmentBytes int64
	// Intervals, unless empty, leaves out the rows of any other time.
	Intervals []query.Interval
}

// File is a finished segment. It is synced, but its directory is not.
type File struct {
	Name string
	segment.Info
	Partition query.Interval
	// Fields are the schema's, with the spellings of all the ids that the writer hashed.
	Fields []column.Field
}

// Stats counts a writer's work. Rows, Bytes and Spills are set by Finish.
type Stats struct {
	// Events were accepted and kept. Dropped ones were left out by the filter or the intervals.
	Events, Dropped int64
	Rows, Bytes     int64
	// Spills is the number of temporary files that were written and merged.
	Spills int
}

var errEnded = errors.New("the writer has finished or been aborted")

// Writer rolls batches up into segments, for one goroutine at a time. Finish or Abort must end it.
type Writer struct {
	job    *job
	cancel context.CancelFunc
	intake *intake
	sorter *sorter
	stats  Stats
	// err is why the writer takes no more calls.
	err error
}

// New checks a schema and returns a writer for it. It touches no file.
func New(schema Schema, o Options) (*Writer, error) {
	if min(int64(o.Workers), o.MemoryBudget, int64(o.MaxSegmentRows), o.MaxSegmentBytes) < 0 {
		return nil, errors.New("a writer's workers, memory budget and segment limits cannot be negative")
	}
	p, err := newPlan(schema)
	if err != nil {
		return nil, err
	}
	o.MemoryBudget = cmp.Or(o.MemoryBudget, DefaultMemoryBudget)
	o.MaxSegmentRows, o.MaxSegmentBytes = cmp.Or(o.MaxSegmentRows, DefaultMaxSegmentRows), cmp.Or(o.MaxSegmentBytes, DefaultMaxSegmentBytes)
	if o.NewName == nil {
		o.NewName = func() string { return rand.Text() + ".seg" }
	}
	j := &job{
		plan: p, limits: newLimits(o), workers: cmp.Or(o.Workers, runtime.GOMAXPROCS(0)),
		disk: disk{fs: cmp.Or(o.FS, vfs.OS), dir: o.Dir, newName: o.NewName, names: map[string]bool{}},
	}
	w := &Writer{job: j, intake: newIntake(p, o.Intervals), sorter: newSorter(j, false)}
	j.ended, w.cancel = context.WithCancel(context.Background())
	return w, nil
}

// Add takes events: a batch with column.TimeName and the schema's Inputs. An input that is absent is
// null, unless a metric reads it. Times that are not of kind Time are read as milliseconds or ISO 8601.
// The batch is not kept, and is read only on the calling goroutine.
//
// A batch with a fault is refused whole, and the writer goes on. A fault in one value is a
// *column.RowError. Any error that arises once the batch is accepted, such as a full disk, aborts
// the writer, and every later call returns it.
func (w *Writer) Add(ctx context.Context, events *column.Batch) error {
	return w.add(ctx, events, (*intake).events)
}

// AddStates is Add for rows that are already aggregated: their time, the dimensions, and each metric's
// states under its own name. Any but time may be absent. Derived columns and filters do not apply.
func (w *Writer) AddStates(ctx context.Context, states *column.Batch) error {
	return w.add(ctx, states, (*intake).states)
}

func (w *Writer) add(ctx context.Context, batch *column.Batch, convert func(*intake, *column.Batch) (rows, error)) error {
	if err := cmp.Or(w.err, ctx.Err()); err != nil || batch == nil || batch.Len == 0 && len(batch.Vectors) == 0 {
		return err
	}
	r, err := convert(w.intake, batch)
	if err != nil {
		return err
	}
	if r.n > 0 {
		w.intake.accept(r)
		w.sorter.fields = w.intake.fields()
		w.err = errEnded // which stays if the caller's mapping faults with the batch half in
		if w.err = w.sorter.add(ctx, r); w.err != nil {
			return w.fail(w.err)
		}
	}
	w.stats.Events, w.stats.Dropped = w.stats.Events+int64(r.n), w.stats.Dropped+int64(batch.Len-r.n)
	return nil
}

// Finish writes what is left, and returns the segments in order of partition and then of key. After
// an error it leaves no file.
func (w *Writer) Finish(ctx context.Context) ([]File, error) {
	if w.err != nil {
		return nil, w.err
	}
	w.err = errEnded
	defer context.AfterFunc(ctx, w.cancel)()
	files, err := w.finish(ctx)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, w.fail(err)
	}
	finished, fields := make([]File, len(files)), w.intake.fields()
	for i, f := range files {
		finished[i], finished[i].Fields = f.File, fields
		w.stats.Rows, w.stats.Bytes = w.stats.Rows+int64(f.Rows), w.stats.Bytes+f.Bytes
	}
	clear(w.job.disk.names) // they are the caller's now
	w.Abort()
	return finished, nil
}

func (w *Writer) finish(ctx context.Context) ([]*file, error) {
	files, err := w.sorter.finish()
	if err != nil {
		return nil, err
	}
	w.sorter = nil
	temporary := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.temporary })
	m := merger{job: w.job, fields: w.intake.fields()}
	merged, err := m.mergeAll(ctx, temporary)
	if err != nil {
		return nil, err
	}
	w.stats.Spills = m.spills
	files = append(slices.DeleteFunc(files, func(f *file) bool { return f.temporary }), merged...)
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.firstPartition, b.firstPartition) })
	return files, nil
}

// Stats returns the counts so far.
func (w *Writer) Stats() Stats { return w.stats }

// Abort ends the writer and removes its files. After Finish it does nothing, so it can be deferred.
func (w *Writer) Abort() { _ = w.fail(cmp.Or(w.err, errEnded)) }

func (w *Writer) fail(cause error) error {
	w.err = cause
	w.cancel()
	if w.sorter != nil {
		w.sorter.stop()
	}
	w.intake, w.sorter = nil, nil
	w.job.disk.removeAll()
	return cause
}
