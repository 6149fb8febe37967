package ogham

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
	"github.com/ogham/ogham/writer"
)

// These are for errors.Is. The error that is returned says where, and what to do.
var (
	// ErrCorrupt means that a file is damaged, missing or not the one that was committed.
	ErrCorrupt = segment.ErrCorrupt
	// ErrNewerFormat means that a file is sound, but a later release wrote it.
	ErrNewerFormat = segment.ErrNewerFormat
	// ErrMemoryBudget means that the work needed more memory than Options allows.
	ErrMemoryBudget = memory.ErrBudget
	// ErrLocked means that another Store, in this process or another, writes the directory.
	ErrLocked = vfs.ErrLocked
	// ErrUnknownOutcome means that the disk failed at the last step of a commit, which may or may not
	// last. The store refuses writes until it is reopened.
	ErrUnknownOutcome = manifest.ErrUnknownOutcome
	// ErrClosed means that the store, snapshot or transaction has ended.
	ErrClosed = errors.New("already closed")
	// ErrNoStore means that a directory opened read-only has never had a commit.
	ErrNoStore = errors.New("not a store")
	// ErrNoTable means that the store has no table of that name.
	ErrNoTable = errors.New("no such table")
	// ErrNoJob means that a job has ended or expired, or never was.
	ErrNoJob = errors.New("no such job")
	// ErrReadOnly means that a store opened read-only was asked to write.
	ErrReadOnly = errors.New("the store was opened read-only")
	// ErrSchema means that a schema, or the rows written with it, disagree with the table's columns.
	ErrSchema = writer.ErrSchema
	// ErrConflict means that a segment that a Change names is no longer there to add or remove.
	ErrConflict = errors.New("conflict with an earlier change")
)

// OccupiedError refuses a transaction of mode RefuseOccupied.
type OccupiedError struct {
	Table string
	// Interval is a stretch of time that the transaction writes, and that already holds rows.
	Interval query.Interval
}

func (e *OccupiedError) Error() string {
	return fmt.Sprintf("table %q already holds rows in %s", e.Table, e.Interval)
}

// RepeatError refuses content that a table already holds: see Tx.RecordContent and Tx.SetCheckpoint.
type RepeatError struct {
	Table string
	// Name is the content's name in this transaction, and Earlier its name when it was first recorded.
	Name, Earlier string
}

func (e *RepeatError) Error() string {
	if e.Name == e.Earlier {
		return fmt.Sprintf("the content of %q was already ingested into table %q, and would be counted twice", e.Name, e.Table)
	}
	return fmt.Sprintf("the content of %q was already ingested into table %q, as %q, and would be counted twice", e.Name, e.Table, e.Earlier)
}
