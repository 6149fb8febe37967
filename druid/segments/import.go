package segments

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// ImportOptions tunes Import. The zero value refuses whatever could count a row twice or lose one.
type ImportOptions struct {
	// Append keeps the rows that the table already holds for the segments' time, and Replace removes
	// them. With neither, such rows are an *ogham.OccupiedError.
	Append, Replace bool
	// AllowRepeats imports a segment that is given twice, or that the table already holds.
	AllowRepeats bool
	// Exclude names columns to leave out. Any other that cannot be read is an *UnsupportedError.
	Exclude []string
}

// Report describes an import. Its Events are the rows of Druid's segments.
type Report struct {
	ogham.Report
	// Unmerged names the metrics whose aggregator is unknown. They became dimensions, and their
	// segments' rows were kept apart.
	Unmerged []string
}

// Import converts the segments at some paths into a table, which it creates or extends, in one commit.
// After an error, other than ogham.ErrUnknownOutcome, the store is as it was.
func Import(ctx context.Context, store *ogham.Store, table string, paths []string, options ImportOptions) (Report, error) {
	if len(paths) == 0 {
		return Report{}, errors.New("there are no segments to import")
	} else if options.Append && options.Replace {
		return Report{}, errors.New("an import cannot both append and replace")
	}
	im := &importer{store: store, table: table, options: options}
	err := im.run(ctx, paths)
	if im.tx != nil {
		im.tx.Rollback()
	}
	if err != nil && len(im.prepared) > 0 && !errors.Is(err, ogham.ErrUnknownOutcome) {
		err = errors.Join(err, store.Discard(im.prepared...))
	}
	if err != nil {
		return Report{}, err
	}
	return im.report, nil
}

// importer gives a transaction to each run of segments with one interval and schema, and commits them together.
type importer struct {
	store   *ogham.Store
	table   string
	options ImportOptions

	tx       *ogham.Tx
	schema   ogham.Schema
	interval query.Interval
	prepared []*ogham.Prepared

	names  []string // of every column seen
	report Report
}

func (im *importer) run(ctx context.Context, paths []string) (err error) {
	if err := checkVersions(paths); err != nil {
		return err
	}
	for _, path := range paths {
		s, err := Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(im.add(ctx, s), s.Close()); err != nil {
			return err
		}
	}
	for _, name := range im.options.Exclude {
		if !slices.Contains(im.names, name) {
			return fmt.Errorf("no segment has a column %q to leave out%s", name, spell.Hint(name, im.names))
		}
	}
	if err := im.prepare(ctx); err != nil {
		return err
	}
	im.report.Report, err = im.store.Commit(ctx, ogham.Change{Add: im.prepared})
	return err
}

func (im *importer) add(ctx context.Context, s *Segment) error {
	if slices.Contains(im.options.Exclude, column.TimeName) {
		return fmt.Errorf("%s cannot be left out", column.TimeName)
	}
	names := slices.DeleteFunc(s.names(), func(name string) bool { return slices.Contains(im.options.Exclude, name) })
	columns, err := s.pick(names)
	if err != nil {
		return err
	}
	schema, unmerged := s.schema(columns)
	im.names, im.report.Unmerged = union(im.names, s.names()), union(im.report.Unmerged, unmerged)
	if err := im.begin(ctx, schema, s.Interval); err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	for batch, err := range s.Batches(names...) {
		if err != nil {
			return err
		}
		if err := im.tx.AddStates(ctx, batch); err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
	}
	digest, err := s.smoosh.digest()
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	return im.tx.RecordContent(s.Path, digest)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(a, b...))))
}

// begin makes tx a transaction for this schema and interval.
func (im *importer) begin(ctx context.Context, schema ogham.Schema, interval query.Interval) (err error) {
	if im.tx != nil && interval == im.interval && reflect.DeepEqual(schema, im.schema) {
		return nil
	}
	if err := im.prepare(ctx); err != nil {
		return err
	}
	// The interval keeps a replacement from reaching the rest of a partition that is longer.
	options := ogham.TxOptions{Mode: ogham.RefuseOccupied, Intervals: []query.Interval{interval}, AllowRepeats: im.options.AllowRepeats}
	if im.options.Append {
		options.Mode = ogham.Append
	} else if im.options.Replace {
		options.Mode = ogham.Replace
	}
	im.schema, im.interval = schema, interval
	im.tx, err = im.store.Begin(im.table, schema, options)
	return err
}

func (im *importer) prepare(ctx context.Context) error {
	if im.tx == nil {
		return nil
	}
	prepared, err := im.tx.Prepare(ctx)
	if err == nil {
		im.prepared = append(im.prepared, prepared)
	}
	return err
}
