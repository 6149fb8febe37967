package export

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/celltext"
	"github.com/ogham/ogham/query"
)

// The writer takes rows about runBytes at a time, and holds one row group in memory.
const (
	runBytes        = 256 << 10
	rowGroupBytes   = 64 << 20
	dictionaryBytes = 1 << 20
)

// WriteParquet writes the dump as a Parquet file, compressed with zstd. Times are timestamps in
// milliseconds, and sketches are binary. A column in which some row has several values is a list.
func (d *Dump) WriteParquet(ctx context.Context, to io.Writer) error {
	lists, err := d.findLists(ctx)
	if err != nil {
		return err
	}
	root := orderedGroup{parquet.Group{}, namesOf(d.columns)}
	options := []parquet.WriterOption{parquet.Compression(&parquet.Zstd), parquet.DictionaryMaxBytes(dictionaryBytes)}
	for _, f := range d.columns {
		if root.Group[f.Name] = parquetNode(f.Type.Kind, lists[f.Name]); f.Type.Kind == column.Sketch {
			options = append(options, parquet.SkipPageBounds(f.Name), parquet.SkipPageStatistics(f.Name))
		}
	}
	w := &parquetWriter{Writer: parquet.NewWriter(to, append(options, parquet.NewSchema("ogham", root))...), lists: lists}
	if err := d.batches(ctx, w.add); err != nil {
		return err
	}
	return w.Close()
}

// findLists reads the columns of text beforehand, since a Parquet schema must know which hold lists.
func (d *Dump) findLists(ctx context.Context) (map[string]bool, error) {
	lists, q := map[string]bool{}, d.query
	q.Outputs = nil
	for _, f := range d.columns {
		if f.Type.Kind == column.String {
			q.Outputs = append(q.Outputs, query.Col(f.Name))
		}
	}
	if q.Outputs == nil {
		return lists, nil
	}
	return lists, d.source.scan(ctx, q, func(batch *column.Batch) error {
		for i, v := range batch.Vectors {
			for row := 0; row < v.Len && v.Offsets != nil; row++ {
				if from, to := v.Span(row); to-from > 1 {
					lists[batch.Names[i]] = true
					break
				}
			}
		}
		return nil
	})
}

// orderedGroup keeps the columns in their order, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	names []string
}

func (g orderedGroup) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return slices.Index(g.names, a.Name()) - slices.Index(g.names, b.Name()) })
	return fields
}

func parquetNode(kind column.Kind, list bool) parquet.Node {
	var node parquet.Node
	switch kind {
	case column.Bool:
		node = parquet.Leaf(parquet.BooleanType)
	case column.Long:
		node = parquet.Int(64)
	case column.Time:
		node = parquet.Timestamp(parquet.Millisecond)
	case column.Float:
		node = parquet.Leaf(parquet.FloatType)
	case column.Double:
		node = parquet.Leaf(parquet.DoubleType)
	case column.Sketch:
		node = parquet.Leaf(parquet.ByteArrayType)
	default:
		node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	}
	if list {
		node = parquet.List(parquet.Optional(node))
	}
	return parquet.Optional(node)
}

// The definition levels of a value, of a list's null item, and of its other items.
const (
	definedValue    = 1
	definedNullItem = 2
	definedItem     = 3
)

type parquetWriter struct {
	*parquet.Writer
	lists map[string]bool

	values         []parquet.Value
	rows           []parquet.Row
	inRun, inGroup int // bytes
}

func (w *parquetWriter) add(batch *column.Batch) error {
	for row := range batch.Len {
		start := len(w.values)
		for i := range batch.Vectors {
			if err := w.addCell(batch, i, row); err != nil {
				return err
			}
		}
		if w.rows = append(w.rows, w.values[start:]); w.inRun >= runBytes || row == batch.Len-1 {
			if err := w.writeRun(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *parquetWriter) writeRun() error {
	_, err := w.WriteRows(w.rows)
	w.values, w.rows, w.inGroup, w.inRun = w.values[:0], w.rows[:0], w.inGroup+w.inRun, 0
	if err != nil || w.inGroup < rowGroupBytes {
		return err
	}
	w.inGroup = 0
	return w.Flush()
}

func (w *parquetWriter) addCell(batch *column.Batch, i, row int) error {
	v := batch.Vectors[i]
	if v.Type.Kind == column.Sketch {
		data, err := portable(v, row)
		w.put(parquet.ByteArrayValue(data), 0, definedValue, i)
		return err
	}
	switch from, to := v.Span(row); {
	case celltext.IsNull(v, row):
		w.put(parquet.NullValue(), 0, 0, i)
	case v.Type.Kind == column.String && w.lists[batch.Names[i]]:
		for at := from; at < to; at++ {
			if repeated := min(at-from, 1); v.IsNull(at) {
				w.put(parquet.NullValue(), repeated, definedNullItem, i)
			} else {
				w.put(parquetValue(v, at), repeated, definedItem, i)
			}
		}
	case to-from > 1:
		return fmt.Errorf("column %q holds lists of %s, which only JSON lines can dump", batch.Names[i], v.Type.Kind)
	default:
		w.put(parquetValue(v, from), 0, definedValue, i)
	}
	return nil
}

func (w *parquetWriter) put(value parquet.Value, repetition, definition, i int) {
	w.values = append(w.values, value.Level(repetition, definition, i))
	if w.inRun += 8; value.Kind() == parquet.ByteArray {
		w.inRun += len(value.ByteArray())
	}
}

func parquetValue(v *column.Vector, at int) parquet.Value {
	switch v.Type.Kind {
	case column.Bool:
		return parquet.BooleanValue(v.Longs[at] != 0)
	case column.Float:
		return parquet.FloatValue(float32(v.Doubles[at]))
	case column.Double:
		return parquet.DoubleValue(v.Doubles[at])
	case column.String:
		return parquet.ValueOf(v.Text(at))
	}
	return parquet.Int64Value(v.Longs[at])
}
