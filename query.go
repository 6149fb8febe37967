package ogham

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
	"github.com/ogham/ogham/segment"
)

// Querier is what a Store, a Snapshot and a View have in common, and all that a front end needs.
type Querier interface {
	Query(ctx context.Context, q query.Query) (*Result, error)
	Scan(ctx context.Context, q query.Query) iter.Seq2[*column.Batch, error]
	Describe(q query.Query) ([]column.Field, error)
	Tables() ([]string, error)
	Inspect(ctx context.Context, table string) (*TableInfo, error)
	Snapshot() (*Snapshot, error)
	QueryOptions() reader.Options
}

var _, _, _ Querier = (*Store)(nil), (*Snapshot)(nil), (*View)(nil)

// reads implements Querier.
type reads struct {
	store *Store
	// filter hides rows, unless it is zero.
	filter query.Expr
	// pin is nil when each call reads the latest manifest.
	pin *pin
}

// Query runs a query, and returns the whole of its result.
func (r *reads) Query(ctx context.Context, q query.Query) (*Result, error) {
	var result *Result
	err := r.query(ctx, q, func(plan *reader.Plan, t *manifest.Table, segments []*segment.Segment) (_ Summary, err error) {
		result = r.store.newResult(plan)
		result.Summary, err = plan.Run(ctx, segments, result.add)
		// A view must not tell of hidden rows, and a source query's rows lie in no partition.
		if result.Covered = result.Summary.Span; q.Source == nil && !r.confined() {
			result.Covered = covered(t, q.Intervals)
		}
		return result.Summary, err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// covered returns Result.Covered.
func covered(t *manifest.Table, intervals []query.Interval) (hull query.Interval) {
	if len(intervals) == 0 {
		intervals = []query.Interval{query.AllTime}
	}
	for _, seg := range t.Segments {
		for _, interval := range intervals {
			hull = hull.Hull(interval.Intersect(query.Interval{Start: seg.Span.Start, End: seg.Partition.End}))
		}
	}
	return hull
}

var errStopped = errors.New("the caller left the loop")

// Scan runs a query, and yields its result batch by batch. An error is the last thing yielded.
// Stored rows, in no order or in order of time, stream in bounded memory.
func (r *reads) Scan(ctx context.Context, q query.Query) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		stopped := false
		err := r.query(ctx, q, func(plan *reader.Plan, _ *manifest.Table, segments []*segment.Segment) (Summary, error) {
			summary, err := plan.Run(ctx, segments, func(batch *column.Batch) error {
				if stopped = stopped || !yield(batch, nil); stopped {
					return errStopped
				}
				return nil
			})
			if stopped {
				return summary, nil
			}
			return summary, err
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// Describe checks a query, and returns its result's columns without running it.
func (r *reads) Describe(q query.Query) (fields []column.Field, err error) {
	err = r.read(func(m *manifest.Manifest) error {
		plan, _, err := r.plan(context.Background(), m, q)
		if err == nil {
			fields = plan.Fields()
		}
		return err
	})
	return fields, err
}

// scan is work on a query's segments, which stay mapped until it returns.
type scan func(*reader.Plan, *manifest.Table, []*segment.Segment) (Summary, error)

// query runs a caller's query.
func (r *reads) query(ctx context.Context, q query.Query, run scan) error {
	return r.counted(func(m *manifest.Manifest) error {
		plan, t, err := r.plan(ctx, m, q)
		if err != nil {
			return err
		}
		return r.withSegments(ctx, segmentsRead(plan, t), func(segments []*segment.Segment) error {
			summary, err := run(plan, t, segments)
			r.store.counters.rowsScanned.Add(summary.RowsScanned)
			return err
		})
	})
}

func segmentsRead(plan *reader.Plan, t *manifest.Table) (listed []manifest.Segment) {
	for _, seg := range t.Segments {
		if plan.Reads(seg.Span) {
			listed = append(listed, seg)
		}
	}
	return listed
}

// counted is read for a call that Stats counts as a query.
func (r *reads) counted(run func(*manifest.Manifest) error) error {
	err := r.read(run)
	r.store.counters.queries.Add(1)
	if err != nil {
		r.store.counters.queryErrors.Add(1)
	}
	return err
}

// read runs a call on one manifest. If a segment has gone, as compaction makes them, it runs the
// call again on the newer manifest. So a call must map all that it needs before it yields anything.
func (r *reads) read(run func(*manifest.Manifest) error) error {
	if err := r.store.enter(); err != nil {
		return err
	}
	defer r.store.leave()
	if r.pin != nil {
		return r.report(r.pin.use(run))
	}
	m, err := r.store.latest()
	for err == nil {
		if err = run(m); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		tried, gone := m, err
		if m, err = r.store.latest(); m == tried {
			err = gone
		}
	}
	return r.report(err)
}

func (r *reads) withSegments(ctx context.Context, listed []manifest.Segment, run func([]*segment.Segment) error) error {
	held := r.store.mappings.lease(r.dir(), listed)
	var outcome error
	defer func() { held.release(outcome) }()
	segments, err := held.segments(ctx)
	if err != nil {
		return err
	}
	outcome = run(segments)
	return outcome
}

// plan checks a query, and returns its table too: an empty one, if the query lets it be missing.
func (r *reads) plan(ctx context.Context, m *manifest.Manifest, q query.Query) (*reader.Plan, *manifest.Table, error) {
	name := reader.TableOf(q)
	t, err := r.table(ctx, m, name)
	if err != nil {
		return nil, nil, err
	} else if t != nil {
		plan, err := reader.Prepare(q, r.source(t), r.QueryOptions())
		return plan, t, err
	}
	innermost := q
	for depth := 0; innermost.Source != nil && depth <= reader.MaxNesting; depth++ {
		innermost = *innermost.Source
	}
	if innermost.Source == nil && !innermost.UnknownIsNull {
		return nil, nil, r.noTable(m, name)
	}
	plan, err := reader.Prepare(q, reader.Table{Name: name, Hashing: column.HashText}, r.QueryOptions())
	return plan, &manifest.Table{}, err
}

func (r *reads) source(t *manifest.Table) reader.Table {
	return reader.Table{Name: t.Name, Exists: true, Columns: t.Columns, Hashing: t.Schema.Hashing, Filter: r.filter}
}

// QueryOptions returns the limits of each query, so that a front end can keep to them over rows of its own.
func (r *reads) QueryOptions() reader.Options {
	return reader.Options{Workers: r.store.options.Workers, MemoryBudget: r.store.options.QueryBudget}
}

func (r *reads) noTable(m *manifest.Manifest, name string) error {
	hint := ""
	if !r.confined() { // a hint could name another tenant's table
		hint = spell.Hint(name, slices.Sorted(maps.Keys(m.Tables)))
	}
	return fmt.Errorf("%w: %q%s", ErrNoTable, name, hint)
}

// each runs one of the store's own queries over some of a table's segments. q names no table.
func (r *reads) each(ctx context.Context, t *manifest.Table, listed []manifest.Segment, q query.Query, yield func(*column.Batch) error) error {
	options := r.QueryOptions()
	options.MemoryBudget = 0 // these stream, and a budget meant for callers must not stop upkeep
	plan, err := reader.Prepare(q, r.source(t), options)
	if err != nil {
		return err
	}
	return r.withSegments(ctx, listed, func(segments []*segment.Segment) error {
		_, err := plan.Run(ctx, segments, yield)
		return err
	})
}

// count returns the number of a segment's rows for which a filter is true.
func (s *Store) count(ctx context.Context, t *manifest.Table, seg manifest.Segment, filter query.Expr) (rows int64, err error) {
	q := query.Query{Filter: filter}.Select(query.Count())
	err = s.each(ctx, t, []manifest.Segment{seg}, q, func(batch *column.Batch) error {
		rows = batch.Vectors[0].Longs[0]
		return nil
	})
	return rows, err
}
