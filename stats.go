package ogham

import "sync/atomic"

// Stats counts what a Store has done since it was opened.
type Stats struct {
	// Queries includes QueryErrors.
	Queries, QueryErrors int64
	RowsScanned          int64
	// Commits counts every change of the manifest, compactions included.
	Commits int64
	// Events counts those that transactions committed.
	Events int64
	// SegmentsAdded and BytesAdded include the segments that were rewritten.
	SegmentsAdded, SegmentsRemoved int64
	BytesAdded                     int64
	Compactions, CompactionErrors  int64
	// MappedSegments is the number that are mapped now.
	MappedSegments int64
}

type counters struct {
	queries, queryErrors, rowsScanned          atomic.Int64
	commits, events                            atomic.Int64
	segmentsAdded, segmentsRemoved, bytesAdded atomic.Int64
	compactions, compactionErrors              atomic.Int64
	mapped                                     atomic.Int64
}

// Stats returns the store's counters.
func (s *Store) Stats() Stats {
	c := &s.counters
	return Stats{
		Queries: c.queries.Load(), QueryErrors: c.queryErrors.Load(), RowsScanned: c.rowsScanned.Load(),
		Commits: c.commits.Load(), Events: c.events.Load(),
		SegmentsAdded: c.segmentsAdded.Load(), SegmentsRemoved: c.segmentsRemoved.Load(), BytesAdded: c.bytesAdded.Load(),
		Compactions: c.compactions.Load(), CompactionErrors: c.compactionErrors.Load(),
		MappedSegments: c.mapped.Load(),
	}
}
