package ogham

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// Report describes a commit of transactions.
type Report struct {
	// Events were rolled up into Rows, which take Bytes. Skipped ones were left out by the schema's
	// filter or the transaction's intervals.
	Events, Skipped, Rows, Bytes int64
	Segments                     []SegmentInfo
	// RemovedRows were replaced.
	RemovedRows int64
	// Overlap is the time that both the new segments and older ones span. Events that came twice would lie there.
	Overlap []query.Interval
	// Repeated says that a job had made this commit before. RemovedRows and Overlap are then zero.
	Repeated bool
}

// commitChanges commits transactions whose segments are pending in the store's directory. also may be nil.
func (s *Store) commitChanges(ctx context.Context, changes []*manifest.Change, remove []SegmentInfo, also func(*manifest.Manifest) error) (report Report, err error) {
	clearances := clearancesOf(changes, remove)
	var revisions []*revision
	for _, table := range slices.Sorted(maps.Keys(clearances)) {
		revisions = append(revisions, clearances[table].revision(s, table))
	}
	err = s.commit(ctx, "ingest", revisions, func(next *manifest.Manifest) error {
		if err := checkRemoved(remove, revisions); err != nil {
			return err
		}
		report = s.reportOn(changes, next)
		if err := checkNew(changes, next); err != nil {
			return err
		}
		for _, change := range changes {
			if err := s.merge(next, change); err != nil {
				return err
			}
		}
		if also != nil {
			return also(next)
		}
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	for _, r := range revisions {
		report.RemovedRows += r.rows()
	}
	s.counters.events.Add(report.Events)
	for _, change := range changes {
		s.compactor.consider(change.Table.Name, timesOf(change.Table.Segments, partitionOf))
	}
	return report, nil
}

func clearancesOf(changes []*manifest.Change, remove []SegmentInfo) map[string]clearance {
	clearances := map[string]clearance{}
	for _, change := range changes {
		if c := clearances[change.Table.Name]; len(change.Replace)+len(change.Vacant) > 0 {
			c.intervals = query.Condense(slices.Concat(c.intervals, change.Replace))
			c.vacant = query.Condense(slices.Concat(c.vacant, change.Vacant))
			clearances[change.Table.Name] = c
		}
	}
	for _, seg := range remove {
		c := clearances[seg.Table]
		c.ids = append(c.ids, seg.ID)
		clearances[seg.Table] = c
	}
	return clearances
}

func checkRemoved(remove []SegmentInfo, revisions []*revision) error {
	removed := map[[2]string]bool{}
	for _, r := range revisions {
		inputs, _ := r.changes()
		for _, seg := range inputs {
			removed[[2]string{r.table, seg.ID}] = true
		}
	}
	for _, seg := range remove {
		if !removed[[2]string{seg.Table, seg.ID}] {
			return fmt.Errorf("%w: table %q no longer has segment %s", ErrConflict, seg.Table, seg.ID)
		}
	}
	return nil
}

// checkNew refuses transactions that were committed before.
func checkNew(changes []*manifest.Change, before *manifest.Manifest) error {
	seen := before.IDs()
	for _, change := range changes {
		if err := checkReplay(before.Tables[change.Table.Name], change); err != nil {
			return err
		}
		for _, seg := range change.Table.Segments {
			if seen[seg.ID] {
				return fmt.Errorf("%w: segment %s would be added twice", ErrConflict, seg.ID)
			}
			seen[seg.ID] = true
		}
	}
	return nil
}

// merge adds a transaction to the next manifest.
func (s *Store) merge(next *manifest.Manifest, change *manifest.Change) error {
	incoming := change.Table
	if next.Tables[incoming.Name] == nil && !change.MayCreate {
		return s.noTable(next, incoming.Name)
	}
	t, err := admit(next, incoming)
	if err != nil {
		return err
	}
	addSegments(t, incoming.Segments)
	if t.Checkpoints == nil {
		t.Checkpoints = maps.Clone(incoming.Checkpoints)
	}
	maps.Copy(t.Checkpoints, incoming.Checkpoints)
	return recordContents(t, change)
}

// reportOn describes transactions against a manifest that does not have them yet.
func (s *Store) reportOn(changes []*manifest.Change, before *manifest.Manifest) (report Report) {
	span := func(seg manifest.Segment) query.Interval { return seg.Span }
	for _, change := range changes {
		report.Events, report.Skipped = report.Events+change.Events, report.Skipped+change.Skipped
		for _, seg := range change.Table.Segments {
			report.Rows, report.Bytes = report.Rows+seg.Rows, report.Bytes+seg.Bytes
			report.Segments = append(report.Segments, s.segmentInfo(change.Table, seg))
		}
		if t := before.Tables[change.Table.Name]; t != nil {
			report.Overlap = append(report.Overlap, intersect(timesOf(t.Segments, span), timesOf(change.Table.Segments, span))...)
		}
	}
	report.Overlap = query.Condense(report.Overlap)
	return report
}
