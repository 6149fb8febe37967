package quantiles

import (
	"errors"
	"fmt"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

// headerLen is the number of entries before an estimating row's items. So such a row is
// never short enough for kernel.QueueReals to take it unseen.
const headerLen = 4

// Type returns the type of a column of sketches of size k.
func Type(k int) (column.Type, error) {
	return columnType(k), checkK(int64(k))
}

func columnType(k int) column.Type {
	return column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: Name, Size: k, Width: 1}}
}

// checkType reports a type that is not this family's.
func checkType(t column.Type) error {
	if t.Sketch.Family != Name {
		return fmt.Errorf("needs a quantiles sketch, not a %s", t)
	}
	if t.Sketch.EntryBytes != 0 || t.Sketch.Width != 1 {
		return errors.New("a quantiles column's entries are single doubles")
	}
	return checkK(int64(t.Sketch.Size))
}

// FromValues returns a sketch of size k for each list of values. NaNs are skipped.
func FromValues(k int, lists [][]float64) (*column.Vector, error) {
	t, err := Type(k)
	if err != nil {
		return nil, err
	}
	var rows rowBuilder
	rows.reset()
	for _, list := range lists {
		for _, x := range list {
			rows.appendValue(x)
		}
		rows.endRow()
	}
	states, err := rows.vector(t)
	if err != nil {
		return nil, err
	}
	return unite(t, []*column.Vector{states}, len(lists))
}

// unite merges the inputs' rows side by side.
func unite(t column.Type, inputs []*column.Vector, n int) (*column.Vector, error) {
	a := newAccumulator(t, aggregate.Resources{Budget: new(memory.Budget)})
	defer a.Release()
	groups := aggregate.Groups{IDs: column.Sequence(nil, n), Count: n}
	for _, input := range inputs {
		if err := a.Add(groups, input); err != nil {
			return nil, err
		}
	}
	return a.Emit(groups.IDs)
}

// rowBuilder lays rows end to end.
type rowBuilder struct {
	entries column.RealSlice
	offsets []uint32
	out     column.Vector
}

func (b *rowBuilder) reset() { b.entries, b.offsets = b.entries[:0], append(b.offsets[:0], 0) }

func (b *rowBuilder) endRow() { b.offsets = append(b.offsets, uint32(len(b.entries))) }

// appendValue keeps a row's first two values in order, or they could pass for a header.
func (b *rowBuilder) appendValue(x float64) {
	if math.IsNaN(x) {
		return
	}
	b.entries = append(b.entries, x)
	if row := b.entries[b.offsets[len(b.offsets)-1]:]; len(row) == 2 && row[0] > row[1] {
		row[0], row[1] = row[1], row[0]
	}
}

func (s Sketch) appendHeader(row []float64) []float64 {
	return append(row, float64(s.n), float64(s.k), s.min, s.max)
}

func (b *rowBuilder) appendSketch(s Sketch) {
	if !s.IsExact() {
		b.entries = s.appendHeader(b.entries)
	}
	b.entries = append(b.entries, s.items...)
}

var errTooLarge = errors.New("the quantiles sketches of one batch hold more than 2^32 items")

// vector returns the rows so far, valid until reset.
func (b *rowBuilder) vector(t column.Type) (*column.Vector, error) {
	if uint64(len(b.entries)) > math.MaxUint32 {
		return nil, errTooLarge
	}
	b.out = column.Vector{Type: t, Len: len(b.offsets) - 1, Entries: column.Entries{Reals: b.entries}}
	b.out.Entries.SetOffsets(b.offsets)
	return &b.out, nil
}

func isEstimating(row []float64) bool { return len(row) > headerLen && row[0] > row[1] }

// viewEstimating returns the sketch over an estimating row, having checked its shape.
func viewEstimating(row []float64) (Sketch, error) {
	n, k := row[0], row[1]
	if k >= MinK && k <= MaxK && n >= 2*k && n <= maxCount && k == math.Trunc(k) && n == math.Trunc(n) {
		s := Sketch{k: int(k), n: uint64(n), min: row[2], max: row[3], items: row[headerLen:]}
		if checkK(int64(k)) == nil && len(s.items) == retained(s.k, s.n) {
			return s, nil
		}
	}
	return Sketch{}, fmt.Errorf("%w: a quantiles sketch's header does not describe its %d entries", aggregate.ErrMalformed, len(row))
}

// viewRow returns the sketch over a finished row of a column of size k.
func viewRow(k int, row []float64) (Sketch, error) {
	if isEstimating(row) {
		return viewEstimating(row)
	}
	if len(row) >= 2*k {
		return Sketch{}, fmt.Errorf("%w: an exact quantiles sketch with k %d has %d items", aggregate.ErrMalformed, k, len(row))
	}
	return exactSketch(k, row), nil
}

// readRow copies a row's entries into dst's memory.
func readRow(dst []float64, v *column.Vector, row int) ([]float64, error) {
	at := column.Selection{From: int(v.Entries.Starts[row]), To: int(v.Entries.Ends[row])}
	if dst = column.Resize(dst, at.Len()); len(dst) == 0 {
		return dst, nil
	}
	return dst, v.Entries.Reals.ReadReals(dst, at)
}

// eachSketch visits a view of each row. A vector of kind Null holds empty sketches.
func eachSketch(v *column.Vector, n int, visit func(row int, s Sketch) error) error {
	var entries []float64
	for row := range n {
		var s Sketch
		var err error
		if v.Type.Kind != column.Null {
			if entries, err = readRow(entries, v, row); err != nil {
				return err
			}
			s, err = viewRow(v.Type.Sketch.Size, entries)
		}
		if err == nil {
			err = visit(row, s)
		}
		if err != nil {
			return &column.RowError{Row: row, Err: err}
		}
	}
	return nil
}

func checkColumn(v *column.Vector) error {
	if err := checkType(v.Type); err != nil {
		return err
	}
	if v.Entries.Gates != nil {
		return errors.New("a quantiles column has no gates")
	}
	return eachSketch(v, v.Len, func(_ int, s Sketch) error {
		if s.k > v.Type.Sketch.Size {
			return fmt.Errorf("the sketch's k is %d, above its column's %d", s.k, v.Type.Sketch.Size)
		}
		return s.checkItems()
	})
}
