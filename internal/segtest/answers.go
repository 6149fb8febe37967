package segtest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/segment"
)

// AppendRow appends bytes that are equal for two rows exactly when the rows are, bit for bit. It
// follows every offset and code, and so panics on one that is out of range.
func AppendRow(dst []byte, v *column.Vector, row int) ([]byte, error) {
	if v.Type.Stamped {
		dst = binary.AppendVarint(dst, v.Stamps[row])
	}
	if v.Type.Kind == column.Sketch {
		return appendSketch(dst, v, row)
	}
	from, to := v.Span(row)
	dst = binary.AppendVarint(dst, int64(to-from))
	for i := from; i < to; i++ {
		switch kind := v.Type.Kind; {
		case v.IsNull(i):
			dst = append(dst, 0)
		case kind.Integral():
			dst = binary.AppendVarint(append(dst, 1), v.Longs[i])
		case kind.Real():
			dst = binary.AppendUvarint(append(dst, 1), math.Float64bits(v.Doubles[i]))
		default:
			dst = append(binary.AppendVarint(append(dst, 1), int64(len(v.Text(i)))), v.Text(i)...)
		}
	}
	return dst, nil
}

func appendSketch(dst []byte, v *column.Vector, row int) ([]byte, error) {
	e, t := &v.Entries, v.Type.Sketch
	from, to := int(e.Starts[row]), int(e.Ends[row])
	dst = binary.AppendVarint(dst, int64(to-from))
	if e.Gates != nil {
		dst = append(dst, e.Gates[row])
	}
	switch t.EntryBytes {
	case 8:
		hashes := make([]uint64, to-from)
		if err := e.ReadHashes(hashes, from); err != nil {
			return nil, err
		}
		dst = append(dst, codec.Cast[byte](hashes)...)
	case 4:
		dst = append(dst, codec.Cast[byte](e.Coupons[from:to])...)
	}
	if t.Width == 0 {
		return dst, nil
	}
	reals := make([]float64, (to-from)*t.Width)
	err := e.Reals.ReadReals(reals, column.Selection{From: from * t.Width, To: to * t.Width})
	return append(dst, codec.Cast[byte](reals)...), err
}

// Answer is the outcome of one question to a column.
type Answer struct {
	Bytes []byte
	Err   error
}

// Ask puts every kind of question to a column, each on its own.
func Ask(seg *segment.Segment, name string) []Answer {
	c, rows := seg.Column(name), seg.Rows()
	var answers []Answer
	ask := func(question func() ([]byte, error)) {
		var a Answer
		a.Err = seg.Guard(func() (err error) {
			a.Bytes, err = question()
			return err
		})
		answers = append(answers, a)
	}
	thirds := []uint32{}
	for row := 0; row < rows; row += 3 {
		thirds = append(thirds, uint32(row))
	}
	for _, sel := range []column.Selection{{To: rows}, {From: rows / 3, To: rows / 2}, {To: rows, Picked: thirds}} {
		ask(func() ([]byte, error) { return readRows(c, sel) })
	}
	if list := c.Shortlist(0); list != nil {
		ask(func() ([]byte, error) { return readShortlist(list, rows/3, rows/2) })
		ask(func() ([]byte, error) { return readShortlist(list, 0, rows) })
	}
	if c.Type().Kind != column.Sketch {
		ask(func() ([]byte, error) {
			bounds, err := c.Bounds(rows/3, rows)
			return numbers(bounds.Nulls, bounds.Min, bounds.Max), err
		})
	}
	if c.Type().Kind == column.String {
		ask(func() ([]byte, error) {
			code, found, err := c.Search("s1")
			return numbers(found, int64(code)), err
		})
	}
	if c.Indexed() {
		ask(func() ([]byte, error) { return markRows(c, 0, (rows+63)/64, 0) })
		ask(func() ([]byte, error) { return markRows(c, rows/2&^63, 2, c.Cardinality()/2) })
	}
	if name == column.TimeName && seg.TimeSorted() {
		ask(func() ([]byte, error) {
			row, err := seg.SearchTime(seg.Span().Start/2 + seg.Span().End/2)
			return numbers(true, int64(row)), err
		})
	}
	return answers
}

func numbers(flag bool, values ...int64) []byte {
	return append(codec.Cast[byte]([]bool{flag}), codec.Cast[byte](values)...)
}

func readRows(c *segment.Column, sel column.Selection) (rows []byte, err error) {
	v, err := c.NewCursor().Read(sel)
	for row := 0; err == nil && row < v.Len; row++ {
		rows, err = AppendRow(rows, v, row)
	}
	return rows, err
}

func markRows(c *segment.Column, firstRow, words, codeFrom int) ([]byte, error) {
	size, err := c.IndexBytes(codeFrom, c.Cardinality())
	if err != nil {
		return nil, err
	}
	marks := make([]uint64, words)
	err = c.MarkRows(marks, firstRow, codeFrom, c.Cardinality())
	return append(numbers(true, int64(size)), codec.Cast[byte](marks)...), err
}

// Probe opens and questions a file that may hold anything. It reports an error that is not damage,
// and damage that Verify misses.
func Probe(file []byte) error {
	seg, err := Open(file)
	if errors.Is(err, segment.ErrCorrupt) || errors.Is(err, segment.ErrNewerFormat) {
		return nil
	} else if err != nil {
		return err
	}
	defer seg.Release()
	if seg.Rows() > 1<<16 {
		return nil // a few bytes of runs can hold any number of rows
	}
	faults, columnFaults := seg.Verify(nil), map[string]bool{}
	for _, fault := range faults {
		damage, ok := errors.AsType[*segment.CorruptError](fault)
		if !ok {
			return fmt.Errorf("not damage: %w", fault)
		}
		columnFaults[damage.Column] = true
	}
	for _, field := range seg.Fields() {
		for _, answer := range Ask(seg, field.Name) {
			if answer.Err != nil && (!errors.Is(answer.Err, segment.ErrCorrupt) || !columnFaults[field.Name]) {
				return fmt.Errorf("%w, but verifying gave %q", answer.Err, faults)
			}
		}
	}
	return nil
}
