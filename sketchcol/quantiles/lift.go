package quantiles

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/ids"
	"github.com/ogham/ogham/sketchcol/internal/rollup"
)

func defineAggregator(call aggregate.Call) (*aggregate.Aggregator, error) {
	if err := call.Expect(1, 1, "size", "from_sketches"); err != nil {
		return nil, err
	}
	arg, size := call.Args[0], DefaultK
	if arg.Type.Kind == column.Sketch {
		if err := checkType(arg.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", arg.Name, err)
		}
		size = arg.Type.Sketch.Size
	}
	k, err := aggregate.Option(call, "size", int64(size))
	if err != nil {
		return nil, err
	}
	if err := checkK(k); err != nil {
		return nil, err
	}
	fromSketches, err := aggregate.Option(call, "from_sketches", false)
	if err != nil {
		return nil, err
	}
	t := columnType(int(k))
	newOwn := func(resources aggregate.Resources) aggregate.Accumulator { return newAccumulator(t, resources) }
	aggregator := &aggregate.Aggregator{
		State: t, Result: t, Ordered: true,
		NewLifter: func() aggregate.Lifter {
			return (&lifter{typ: t, strict: call.Ingesting || fromSketches}).lift
		},
		NewAccumulator: newOwn,
	}
	if arg.Type.Kind != column.Sketch {
		aggregator.NewAccumulator = rollupLayout(t, newOwn).Accumulator
	}
	return aggregator, nil
}

func rollupLayout(t column.Type, newAccumulator func(aggregate.Resources) aggregate.Accumulator) *rollup.Layout[float64] {
	return &rollup.Layout[float64]{
		NewAccumulator: newAccumulator,
		Entries: func(v *column.Vector) []float64 {
			entries, _ := v.Entries.Reals.(column.RealSlice)
			return entries
		},
		Vector: func(entries []float64, offsets []uint32) *column.Vector {
			v := &column.Vector{Type: t, Len: len(offsets) - 1, Entries: column.Entries{Reals: column.RealSlice(entries)}}
			v.Entries.SetOffsets(offsets)
			return v
		},
		Tidy:       sortFew,
		MostTidied: min(2*t.Sketch.Size-1, rollup.ShortRun),
	}
}

// lifter makes rows that an accumulator takes but that are not finished: they may be out of order,
// or exact at any length.
type lifter struct {
	typ column.Type
	// strict reads text that is no number as a serialised sketch, instead of skipping it.
	strict bool

	numbers column.Buffer
	rows    rowBuilder
	states  column.Vector
}

func (l *lifter) lift(args []*column.Vector, n int) (*column.Vector, error) {
	v := args[0]
	if v.Type.Kind == column.Sketch {
		l.states = *v
		l.states.Type = l.typ
		return &l.states, checkType(v.Type)
	}
	l.rows.reset()
	numbers, err := l.numbers.Convert(v, column.Double, l.strict)
	if err == nil && !ids.HoldsSketches(v) {
		for row := range n {
			l.appendNumbers(numbers, row)
			l.rows.endRow()
		}
		return l.rows.vector(l.typ)
	}
	numbers, _ = l.numbers.Convert(v, column.Double, false) // only a strict conversion fails
	for row := range n {
		if err := l.appendAny(v, numbers, row); err != nil {
			return nil, &column.RowError{Row: row, Err: err}
		}
		l.rows.endRow()
	}
	return l.rows.vector(l.typ)
}

func (l *lifter) appendNumbers(numbers *column.Vector, row int) {
	for i, end := numbers.Span(row); i < end; i++ {
		if numbers.Nulls == nil || !numbers.Nulls[i] {
			l.rows.appendValue(numbers.Doubles[i])
		}
	}
}

// appendAny adds a row of v, which may hold a serialised sketch. numbers is v as far as it converts.
func (l *lifter) appendAny(v, numbers *column.Vector, row int) error {
	l.appendNumbers(numbers, row)
	value := v.Value(row)
	switch x := value.(type) {
	case []any:
		return l.checkList(x)
	case string:
		if _, isNumber := column.ParseDouble(x); isNumber || !l.strict {
			return nil
		}
	case []byte:
	default:
		return nil
	}
	data, err := ids.SketchBytes(v, row)
	var s Sketch
	if err == nil {
		s, err = Decode(data)
	}
	if text, isText := value.(string); isText && err != nil {
		return fmt.Errorf("%.40q is not a number, and %w", text, err)
	}
	l.rows.appendSketch(s)
	return err
}

func (l *lifter) checkList(list []any) error {
	values := &column.Vector{Type: column.Type{Kind: column.Mixed}, Len: len(list), Any: list}
	_, err := new(column.Buffer).Convert(values, column.Double, l.strict)
	if inList, ok := errors.AsType[*column.RowError](err); ok {
		return inList.Err
	}
	return err
}
