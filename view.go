package ogham

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// View is a store in which only some rows exist. It cannot write.
type View struct{ reads }

// View returns the rows for which a filter is true, such as one tenant's. Nested queries, time
// boundaries, Inspect and errors tell of no others, and a view of a view can only narrow it. The
// zero filter is true for no row.
//
// All views share the names and types of a table's columns. But a column that a table lacks is null
// to the filter, and if that leaves no row, the view does not have the table at all.
func (r *reads) View(filter query.Expr) *View {
	if filter.IsZero() { // an And of nothing must not open every tenant's rows
		filter = query.Lit(false)
	}
	return &View{reads{store: r.store, filter: query.And(r.filter, filter), pin: r.pin}}
}

func (r *reads) confined() bool { return !r.filter.IsZero() }

// table returns a table, or nil if it is missing or hidden.
func (r *reads) table(ctx context.Context, m *manifest.Manifest, name string) (*manifest.Table, error) {
	t := m.Tables[name]
	if t == nil || !r.confined() {
		return t, nil
	}
	if err := r.filter.Check(); err != nil {
		return nil, err
	}
	tested := r.filter.Columns()
	if len(tested) > 0 && !slices.ContainsFunc(tested, func(name string) bool { return columnAt(t.Columns, name) < 0 }) {
		return t, nil
	}
	if seen, err := r.seesRows(ctx, t); !seen {
		return nil, err
	}
	return t, nil
}

func (r *reads) seesRows(ctx context.Context, t *manifest.Table) (bool, error) {
	for _, seg := range slices.Backward(t.Segments) {
		if info, err := r.visible(ctx, t, seg); err != nil || info.Rows > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// visible describes the rows of a segment that pass the filter.
func (r *reads) visible(ctx context.Context, t *manifest.Table, seg manifest.Segment) (SegmentInfo, error) {
	info := r.segmentInfo(t, seg)
	if !r.confined() {
		return info, nil
	}
	info.Path, info.Events, info.Bytes = "", 0, 0
	q := query.Query{}.Select(query.Count(), query.Min(query.Time()), query.Max(query.Time()))
	err := r.each(ctx, t, []manifest.Segment{seg}, q, func(batch *column.Batch) error {
		info.Rows = batch.Vectors[0].Longs[0]
		info.Span = query.Interval{Start: batch.Vectors[1].Longs[0], End: batch.Vectors[2].Longs[0] + 1}
		return nil
	})
	return info, err
}

// withoutInputs returns what a schema stores, but not how: its expressions can name other tenants.
func withoutInputs(schema Schema) Schema {
	schema = cloneSchema(schema)
	schema.Filter, schema.Derived = query.Expr{}, nil
	for i, metric := range schema.Metrics {
		bare := query.Expr{Op: metric.Op, Options: metric.Options, Alias: metric.Name()}
		for range metric.Args {
			bare.Args = append(bare.Args, query.Col(metric.Name()))
		}
		schema.Metrics[i] = bare
	}
	return schema
}

// report logs a fault of the store's files. A view's caller hears only its kind, since the details
// can give paths, and the times and values of hidden rows.
func (r *reads) report(err error) error {
	var kind error
	switch _, isIO := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, ErrCorrupt):
		kind = ErrCorrupt
	case errors.Is(err, ErrNewerFormat):
		kind = ErrNewerFormat
	case isIO:
		kind = errors.New("a file cannot be read")
	default:
		return err
	}
	r.store.options.Logger.Error("a read failed", "error", err)
	if r.confined() {
		return fmt.Errorf("%w: the store's log has the details", kind)
	}
	return err
}
