package ogham

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// Mode says what a transaction does with the rows that a table already holds.
type Mode uint8

const (
	// Append keeps them.
	Append Mode = iota
	// Replace removes those in the partitions that the transaction writes, and within its Intervals if it has any.
	Replace
	// ReplaceIntervals removes those in its Intervals, whatever it writes. query.AllTime is the whole table.
	ReplaceIntervals
	// RefuseOccupied fails with an *OccupiedError where Replace would remove any.
	RefuseOccupied
)

// TxOptions tunes a transaction. The zero value appends.
type TxOptions struct {
	Mode Mode
	// Intervals, unless empty, leaves out the events of any other time.
	Intervals []query.Interval
	// AllowRepeats commits content that the table already holds: see Tx.RecordContent.
	AllowRepeats bool
	// MaxSegmentRows, unless 0, stands in for the store's.
	MaxSegmentRows int
	// Exclusive fails the commit with ErrConflict if another has changed the table's rows since Begin,
	// within Intervals if there are any. So rows can be read after Begin, and replaced, without undoing
	// what was added, deleted or erased meanwhile. Such a transaction cannot end with Prepare.
	Exclusive bool
}

// Tx adds rows to one table, all or none. Nothing of it can be seen before Commit.
type Tx struct {
	store   *Store
	options TxOptions
	// dir is where its files go: the store's directory, or a job's folder.
	dir *manifest.Dir
	// overtaken says that an Exclusive transaction can no longer commit. The store's turn to commit guards it.
	overtaken bool

	mutex sync.Mutex
	// ended is why the transaction takes no more calls, or nil while it does.
	ended  error
	change manifest.Change
	writer *output
	// hasStates says that some rows stand for more events than the writer counted.
	hasStates bool
	rows      *rowBuffer
	report    Report
}

// Begin starts a transaction that appends by the table's own schema. If it cannot, the
// transaction's methods return the reason.
func (t *Table) Begin() *Tx { return t.BeginWith(TxOptions{}) }

// BeginWith is Begin with options.
func (t *Table) BeginWith(options TxOptions) *Tx {
	tx, err := t.store.begin(t.name, nil, options, nil)
	if err != nil {
		return &Tx{ended: err}
	}
	return tx
}

// Begin starts a transaction with a schema of its own. Its commit also creates the table, or adds
// the columns that the table lacks, so an ingestion that fails leaves the store as it was.
func (s *Store) Begin(table string, schema Schema, options TxOptions) (*Tx, error) {
	return s.begin(table, &schema, options, nil)
}

func (s *Store) begin(name string, schema *Schema, options TxOptions, job *Job) (*Tx, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	tx, write := &Tx{store: s, options: options, dir: s.dir}, s.write
	if job != nil {
		tx.dir, tx.change.Job, write = job.dir, job.id, s.writeUnlocked
	}
	err := write(func() (err error) {
		if tx.change.Table, err = s.defineNow(name, schema); err != nil {
			return err
		}
		tx.change.MayCreate, tx.change.AllowRepeats = schema != nil, options.AllowRepeats
		if tx.writer, err = s.newOutput(tx.dir, tx.change.Table.Schema, options.Intervals, options.MaxSegmentRows); err != nil {
			return err
		}
		if job == nil {
			if err := s.dir.Claim(); err != nil { // the transaction's own, which end gives up
				tx.writer.Abort()
				return err
			}
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.txs[tx] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return tx, nil
}

func (o *TxOptions) check() (err error) {
	switch {
	case o.Mode > RefuseOccupied:
		return fmt.Errorf("%d is not a mode", o.Mode)
	case o.Mode == ReplaceIntervals && len(o.Intervals) == 0:
		return errors.New("there are no intervals to replace: give query.AllTime for the whole table")
	case o.MaxSegmentRows < 0:
		return errors.New("a segment cannot have fewer than no rows")
	}
	o.Intervals, err = checkIntervals(o.Intervals)
	return err
}

// defineNow returns what a transaction will write, having refused at once what its commit would refuse.
func (s *Store) defineNow(name string, schema *Schema) (*manifest.Table, error) {
	m, err := s.latest()
	if err != nil {
		return nil, err
	}
	stored := m.Tables[name]
	if schema == nil && stored == nil {
		return nil, s.noTable(m, name)
	} else if schema == nil {
		schema = &stored.Schema
	}
	incoming, err := define(name, *schema, stored)
	if err == nil {
		_, err = admit(m.Next(), incoming)
	}
	return incoming, err
}

// use runs one of the transaction's calls.
func (tx *Tx) use(run func() error) error {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	if tx.ended != nil {
		return tx.ended
	}
	return run()
}

// Add adds one event. The map is not kept. A row with a name that the schema does not read, or a
// type that cannot be stored, is refused at once, and the transaction goes on.
//
// Rows are converted in batches. So a value that does not fit its column, such as "n/a" for a sum,
// may fail a later call. That ends the transaction, with a *column.RowError that counts Add's rows.
func (tx *Tx) Add(at time.Time, row Row) error {
	return tx.use(func() error {
		if tx.rows == nil {
			tx.rows = newRowBuffer(tx.change.Table.Schema)
		}
		if err := tx.rows.add(at, row); err != nil || len(tx.rows.times) < bufferedRows {
			return err
		}
		return tx.flush(context.Background())
	})
}

// flush hands the rows of Add to the writer. They were accepted, so if it fails the transaction does.
func (tx *Tx) flush(ctx context.Context) error {
	if tx.rows == nil || len(tx.rows.times) == 0 {
		return nil
	}
	before := tx.rows.taken
	err := tx.writer.Add(ctx, tx.rows.take())
	if bad, ok := errors.AsType[*column.RowError](err); ok {
		err = &column.RowError{Row: before + bad.Row, Column: bad.Column, Err: bad.Err}
	}
	if err != nil {
		tx.abort(err)
	}
	return err
}

// AddBatch adds events by the column, which is many times faster than Add. The batch has
// column.TimeName and the schema's inputs, and is not kept. A bad value is a *column.RowError.
func (tx *Tx) AddBatch(ctx context.Context, events *column.Batch) error {
	return tx.use(func() error { return tx.writer.Add(ctx, events) })
}

// AddStates adds rows that are already aggregated, as a query of stored rows returns them: the time,
// the dimensions, and each metric's states under its own name.
func (tx *Tx) AddStates(ctx context.Context, states *column.Batch) error {
	return tx.use(func() error {
		tx.hasStates = true
		return tx.writer.AddStates(ctx, states)
	})
}

// SetCheckpoint commits a position in some source, such as an offset in a log, together with the
// rows. A program that resumes from Table.Checkpoint counts no event twice, and misses none.
// Commit refuses to append rows with a *RepeatError if none of their positions is new.
func (tx *Tx) SetCheckpoint(source, position string) error {
	return tx.use(func() error {
		if err := checkText(source, position); err != nil {
			return err
		}
		if tx.change.Table.Checkpoints == nil {
			tx.change.Table.Checkpoints = map[string]string{}
		}
		tx.change.Table.Checkpoints[source] = position
		return nil
	})
}

// RecordContent says that the transaction ingests some content, known by a digest such as its
// SHA-256. Commit fails with a *RepeatError if the table holds that content for any of the same time,
// or if it is recorded twice here. A record lapses as its time is replaced or dropped. The name is
// only for messages.
func (tx *Tx) RecordContent(name string, digest []byte) error {
	return tx.use(func() error {
		if len(digest) == 0 {
			return fmt.Errorf("the digest of %q is empty", name)
		}
		tx.change.Table.Contents = append(tx.change.Table.Contents, manifest.Content{Name: name, Digest: slices.Clone(digest)})
		return nil
	})
}

// Commit makes the transaction's rows durable and visible, and ends it. After an error, other than
// ErrUnknownOutcome, the store is as it was.
func (tx *Tx) Commit(ctx context.Context) error {
	return tx.use(func() error {
		if tx.change.Job != "" {
			return errors.New("a job's transaction ends with Prepare, and Store.Commit takes them all at once")
		}
		if err := tx.finish(ctx); err != nil {
			return err
		}
		report, err := tx.store.commitChanges(ctx, []*manifest.Change{&tx.change}, nil, tx.checkExclusive)
		if err != nil && !errors.Is(err, ErrUnknownOutcome) {
			tx.dir.Discard(tx.change.Table.Segments)
		}
		tx.report = report
		tx.end(errEnded)
		return err
	})
}

// Report describes the transaction once it has committed. Until then it is zero.
func (tx *Tx) Report() Report {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	return tx.report
}

// Prepare writes and syncs the transaction's segments, and ends it without committing. Store.Commit
// or Store.Discard must follow.
func (tx *Tx) Prepare(ctx context.Context) (prepared *Prepared, err error) {
	err = tx.use(func() error {
		if tx.options.Exclusive {
			return errors.New("an Exclusive transaction ends with Commit")
		}
		if err := tx.finish(ctx); err != nil {
			return err
		}
		defer tx.end(errEnded)
		if err := tx.dir.Sync(); err != nil {
			tx.dir.Discard(tx.change.Table.Segments)
			return err
		}
		prepared = &Prepared{change: tx.change}
		return nil
	})
	return prepared, err
}

// finish writes the segments and completes tx.change, or else aborts.
func (tx *Tx) finish(ctx context.Context) error {
	if err := tx.flush(ctx); err != nil {
		return err
	}
	t, stats := tx.change.Table, tx.writer.Stats()
	tx.change.Events, tx.change.Skipped = stats.Events, stats.Dropped
	if tx.hasStates {
		stats.Events = 0
	}
	segments, columns, err := tx.writer.finish(ctx, stats.Events)
	if err != nil {
		tx.abort(err)
		return err
	}
	if len(segments) > 0 {
		t.Segments, t.Columns = segments, columns
	}
	limit := tx.options.Intervals
	if len(limit) == 0 {
		limit = []query.Interval{query.AllTime}
	}
	for i := range t.Contents {
		t.Contents[i].Intervals = intersect(timesOf(t.Segments, manifest.Segment.Reach), limit)
	}
	written := intersect(timesOf(t.Segments, partitionOf), limit)
	switch tx.options.Mode {
	case Replace:
		tx.change.Replace = written
	case ReplaceIntervals:
		tx.change.Replace = limit
	case RefuseOccupied:
		tx.change.Vacant = written
	}
	return nil
}

// Rollback ends the transaction and removes its files. After Commit it does nothing, so it can be deferred.
func (tx *Tx) Rollback() {
	_ = tx.use(func() error {
		tx.abort(nil)
		return nil
	})
}

var errEnded = fmt.Errorf("the transaction is %w", ErrClosed)

func (tx *Tx) abort(cause error) {
	tx.writer.Abort()
	if cause == nil {
		tx.end(errEnded)
	} else {
		tx.end(fmt.Errorf("%w, having failed: %w", errEnded, cause))
	}
}

func (tx *Tx) end(reason error) {
	s := tx.store
	tx.ended, tx.writer, tx.rows = reason, nil, nil
	if tx.change.Job == "" {
		s.dir.Unclaim()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.txs, tx)
}
