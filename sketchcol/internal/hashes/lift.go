package hashes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/ids"
)

var errSampled = errors.New("the sketch is a sample, so it cannot give an exact count")

func (s *Scheme) newHasher(hashing column.Hashing) *ids.Hasher[uint64] {
	rule := ids.Rule{Hashing: hashing, Seed: ids.DataSketchesSeed, NumbersAsText: s.NumbersAsText}
	return ids.NewHasher(rule, func(h1, _ uint64) uint64 {
		if h1>>1 == MaxTheta {
			return 0 // below no theta, so skipped
		}
		return h1 >> 1
	})
}

// lifter turns ids, serialised sketches or states into states.
type lifter struct {
	*request
	hasher *ids.Hasher[uint64]
	rows   builder
	view   column.Vector
	// values are the batch's value arguments, as doubles.
	values    []*column.Vector
	buffers   []column.Buffer
	rowValues []float64
}

func (r *request) newLifter() aggregate.Lifter {
	count := len(r.call.Args) - 1
	l := &lifter{
		request:   r,
		hasher:    r.scheme.newHasher(r.state.Hashing),
		values:    make([]*column.Vector, count),
		buffers:   make([]column.Buffer, count),
		rowValues: make([]float64, count),
	}
	return func(args []*column.Vector, n int) (*column.Vector, error) {
		states, err := l.lift(args, n)
		return states, inColumn(err, r.source().Name)
	}
}

// inColumn names the column of a row's error, unless it has one.
func inColumn(err error, name string) error {
	if fault, ok := errors.AsType[*column.RowError](err); ok && fault.Column == "" {
		fault.Column = name
	}
	return err
}

func (l *lifter) lift(args []*column.Vector, n int) (*column.Vector, error) {
	source := args[0]
	switch {
	case source.Type.Kind == column.Sketch:
		return l.liftStates(source)
	case l.serialised:
		return l.liftSerialised(source, n)
	}
	mixed := ids.HoldsSketches(source)
	hashed, err := l.hashIDs(source, mixed)
	if err != nil {
		return nil, err
	}
	t := l.state
	t.Spellings |= hashed.Spellings
	if !mixed && !hashed.Lists && t.Width == 0 {
		l.view = column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: t}, Len: n}
		l.view.Entries.Hashes = hashed.Entries
		l.view.Entries.SetOffsets(hashed.Offsets)
		return &l.view, nil
	}
	if err := l.convertValues(args[1:]); err != nil {
		return nil, err
	}
	l.rows.reset()
	for row := range n {
		if mixed && isBytes(source.Any[row]) {
			err = l.addSerialised(source, row)
		} else {
			err = l.addKeys(hashed.Entries[hashed.Offsets[row]:hashed.Offsets[row+1]], row)
		}
		if err != nil {
			return nil, err
		}
	}
	return l.rows.finish(t), nil
}

func isBytes(value any) bool {
	_, ok := value.([]byte)
	return ok
}

// hashIDs hashes the rows that hold ids. When some are sketches, those get no hash.
func (l *lifter) hashIDs(source *column.Vector, mixed bool) (*ids.Hashed[uint64], error) {
	if !mixed {
		return l.hasher.Hash(source)
	}
	rest := *source
	rest.Any = slices.Clone(source.Any)
	for row, value := range rest.Any {
		if isBytes(value) {
			rest.Any[row] = nil
		}
	}
	return l.hasher.Hash(&rest)
}

func (l *lifter) liftStates(states *column.Vector) (*column.Vector, error) {
	name, found := l.source().Name, states.Type.Sketch
	switch {
	case found.Family != l.state.Family || found.EntryBytes != l.state.EntryBytes:
		return nil, fmt.Errorf("%q is a %s, not ids or a %s sketch", name, states.Type, l.state.Family)
	case found.Width != l.state.Width:
		return nil, fmt.Errorf("%q: %w", name, wrongWidth(found.Width, l.state.Width))
	}
	if err := checkHashing(name, found.Hashing, l.state.Hashing); err != nil {
		return nil, err
	}
	if l.exact {
		if err := EachRow(states, states.Len, 0, requireExact); err != nil {
			return nil, err
		}
	}
	l.view = *states
	l.view.Type.Sketch = l.state
	l.view.Type.Sketch.Spellings |= found.Spellings
	return &l.view, nil
}

func requireExact(row int, set *Set) error {
	if !set.IsExact() {
		return &column.RowError{Row: row, Err: errSampled}
	}
	return nil
}

func (l *lifter) liftSerialised(source *column.Vector, n int) (*column.Vector, error) {
	l.rows.reset()
	for row := range n {
		if err := l.addSerialised(source, row); err != nil {
			return nil, err
		}
	}
	return l.rows.finish(l.state), nil
}

func (l *lifter) addSerialised(source *column.Vector, row int) error {
	set, err := l.decodeRow(source, row)
	if err != nil {
		return &column.RowError{Row: row, Err: err}
	}
	return l.rows.addRow(&set)
}

func (l *lifter) decodeRow(source *column.Vector, row int) (Set, error) {
	data, err := ids.SketchBytes(source, row)
	if err != nil || len(data) == 0 {
		return Set{}, err
	}
	sketch, err := l.scheme.Decode(data)
	switch {
	case err != nil:
		return Set{}, err
	case sketch.Width != l.state.Width:
		return Set{}, wrongWidth(sketch.Width, l.state.Width)
	case l.exact && !sketch.IsExact():
		return Set{}, errSampled
	}
	return sketch.Set, nil
}

func (l *lifter) convertValues(args []*column.Vector) (err error) {
	for i := range l.values {
		if l.values[i], err = l.buffers[i].Convert(args[i], column.Double, l.call.Ingesting); err != nil {
			return inColumn(err, l.call.Args[i+1].Name)
		}
	}
	return nil
}

// addKeys adds a row of keys, each with the row's values. A key that repeats gets them again.
func (l *lifter) addKeys(keys []uint64, row int) error {
	complete, err := l.readValues(row)
	if err != nil {
		return err
	}
	if !complete {
		keys = nil
	}
	if len(keys) > 1 {
		slices.Sort(keys)
	}
	rows := &l.rows
	for i, key := range keys {
		if i > 0 && key == keys[i-1] {
			addTo(rows.values[len(rows.values)-len(l.rowValues):], l.rowValues)
			continue
		}
		rows.hashes = append(rows.hashes, key)
		for _, value := range l.rowValues {
			rows.values = append(rows.values, value)
		}
	}
	rows.endRow()
	return nil
}

// readValues fills rowValues, and reports whether the row has them all. Druid drops a row that does not.
func (l *lifter) readValues(row int) (complete bool, err error) {
	complete = true
	for i, values := range l.values {
		from, to := values.Span(row)
		switch {
		case to-from > 1 && l.call.Ingesting:
			return false, &column.RowError{Row: row, Column: l.call.Args[i+1].Name, Err: errors.New("a list is not a number")}
		case to-from != 1 || values.IsNull(from):
			complete = false
		default:
			l.rowValues[i] = values.Doubles[from]
		}
	}
	return complete, nil
}
