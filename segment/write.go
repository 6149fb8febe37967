package segment

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/kernel"
)

// Write writes rows, which are already in their final order, as one segment file. Columns may be of
// any kind but Mixed. One named column.TimeName must hold a time for every row. After an error, w
// may hold part of a file.
func Write(w io.Writer, rows *column.Batch, meta Meta) (Info, error) {
	if err := errors.Join(checkHost(), checkBatch(rows)); err != nil {
		return Info{}, err
	}
	out := &writer{sink: newSink(w), footer: footer{rows: rows.Len, meta: meta}}
	for i, name := range rows.Names {
		if err := out.writeColumn(name, rows.Vectors[i]); err != nil {
			return Info{}, fmt.Errorf("cannot store column %q: %w", name, err)
		}
		if err := out.sink.failure(); err != nil {
			return Info{}, err
		}
	}
	return out.finish()
}

func checkBatch(rows *column.Batch) error {
	if rows.Len < 0 || rows.Len > maxCount {
		return fmt.Errorf("a segment holds at most %d rows, not %d", maxCount, rows.Len)
	}
	seen := make(map[string]bool, len(rows.Names))
	for i, name := range rows.Names {
		if seen[name] {
			return fmt.Errorf("two columns are named %q", name)
		}
		if err := checkVector(rows.Vectors[i], rows.Len); err != nil {
			return fmt.Errorf("cannot store column %q: %w", name, err)
		}
		seen[name] = true
	}
	return nil
}

var errInconsistent = errors.New("its vector's slices do not fit together")

func checkVector(v *column.Vector, rows int) error {
	kind := v.Type.Kind
	switch {
	case kind >= column.Mixed:
		return fmt.Errorf("its values are of type %s", kind)
	case v.Len != rows:
		return fmt.Errorf("it has %d rows, not %d", v.Len, rows)
	case v.Offsets != nil && (kind == column.Sketch || len(v.Offsets) <= rows || v.Offsets[0] != 0 || kernel.Descent(v.Offsets[:rows+1]) >= 0):
		return errInconsistent
	case v.Offsets != nil && int64(v.Offsets[rows])+int64(rows) > maxCount:
		return fmt.Errorf("its rows and their lists' items number more than %d", maxCount)
	}
	n := v.Values()
	if v.Nulls != nil && len(v.Nulls) < n || v.Type.Stamped && len(v.Stamps) < rows ||
		kind.Integral() && len(v.Longs) < n || kind.Real() && len(v.Doubles) < n || kind == column.String && len(v.Codes) < n {
		return errInconsistent
	}
	return nil
}

type writer struct {
	sink    *sink
	footer  footer
	column  *columnEntry // the one being written
	scratch []byte
}

func (w *writer) endSection(r role, items int) {
	offset, length := w.sink.endSection()
	w.column.sections = append(w.column.sections, sectionEntry{r, items, offset, length})
}

// writeSection writes bytes that were appended to w.scratch[:0], and keeps their memory for the next.
func (w *writer) writeSection(r role, items int, encoded []byte) {
	w.scratch = encoded
	w.sink.add(encoded)
	w.endSection(r, items)
}

func writeInts[T kernel.Integer](w *writer, r role, values []T, nulls []bool) {
	w.writeSection(r, len(values), codec.AppendInts(w.scratch[:0], values, nulls))
}

func (w *writer) writeReals(r role, values column.Reals, n int, nulls []bool) error {
	encoded, err := codec.AppendReals(w.scratch[:0], values, n, nulls)
	w.writeSection(r, n, encoded)
	return err
}

// nullsOf returns a flag for each of v's values, or nil.
func nullsOf(v *column.Vector) []bool {
	if v.Nulls == nil {
		return nil
	}
	return v.Nulls[:v.Values()]
}

// hasNulls reports whether some value is null or some list is empty.
func hasNulls(v *column.Vector) bool {
	if v.Type.Kind == column.Sketch {
		return false
	}
	for row := 0; v.Offsets != nil && row < v.Len; row++ {
		if v.Offsets[row] == v.Offsets[row+1] {
			return true
		}
	}
	return v.Type.Kind == column.Null && v.Len > 0 || codec.AnySet(nullsOf(v))
}

func (w *writer) writeColumn(name string, v *column.Vector) error {
	w.footer.columns = append(w.footer.columns, columnEntry{name: name, typ: v.Type, hasNulls: hasNulls(v), values: v.Values()})
	w.column = &w.footer.columns[len(w.footer.columns)-1]
	if v.Offsets != nil {
		writeInts(w, roleOffsets, v.Offsets[:v.Len+1], nil)
	}
	if v.Type.Stamped {
		writeInts(w, roleStamps, v.Stamps[:v.Len], nil)
	}
	switch {
	case name == column.TimeName:
		return w.writeTime(v)
	case v.Type.Kind == column.Sketch:
		return w.writeSketches(v)
	case v.Type.Kind == column.String:
		return w.writeStrings(v, slices.Contains(w.footer.meta.Dimensions, name))
	}
	return w.writeNumbers(v)
}

func (w *writer) writeNumbers(v *column.Vector) error {
	n, nulls := v.Values(), nullsOf(v)
	switch kind := v.Type.Kind; {
	case kind == column.Null:
		// Blocks that hold nothing still tie the count of values to the size of the file.
		writeInts(w, roleIntegers, make([]uint32, n), slices.Repeat([]bool{true}, n))
		return nil
	case kind.Real():
		if err := w.writeReals(roleReals, column.RealSlice(v.Doubles), n, nulls); err != nil {
			return err
		}
	case kind == column.Bool && !allBits(v):
		return errors.New("a boolean is neither 0 nor 1")
	default:
		writeInts(w, roleIntegers, v.Longs[:n], nulls)
	}
	if codec.AnySet(nulls) {
		w.writeSection(roleNulls, n, codec.AppendBits(w.scratch[:0], nulls))
	}
	return nil
}

func allBits(v *column.Vector) bool {
	for i, value := range v.Longs[:v.Values()] {
		if value&^1 != 0 && !v.IsNull(i) {
			return false
		}
	}
	return true
}

func (w *writer) finish() (Info, error) {
	f, checksums := &w.footer, w.sink.checksums
	f.checksumsAt = uint64(w.sink.offset)
	var c coder
	if f.code(&c); c.failed {
		return Info{}, fmt.Errorf("a name's length or a sketch's size is not from 0 to %d", maxCount)
	}
	f.identity = identify(checksums, c.data)
	binary.LittleEndian.PutUint64(c.data, f.identity)

	footerAt := w.sink.offset + int64(len(checksums))
	tail := appendTrailer(c.data, footerAt)
	w.sink.writeUnsummed(checksums)
	w.sink.writeUnsummed(tail)
	if err := w.sink.close(); err != nil {
		return Info{}, err
	}
	return Info{Rows: f.rows, Span: f.span, Bytes: footerAt + int64(len(tail)), Checksum: f.identity}, nil
}
