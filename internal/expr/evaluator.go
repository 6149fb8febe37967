package expr

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// Source is a batch of rows whose columns are read on demand, each at most once.
type Source interface {
	Len() int
	// Column returns a vector of the type that the program was compiled for. One of kind Null, or
	// nil, stands for nulls of that type.
	Column(name string) (*column.Vector, error)
}

// BatchSource returns a batch as a Source. A column that it lacks is all null.
func BatchSource(batch *column.Batch) Source { return batchSource{batch} }

type batchSource struct{ batch *column.Batch }

func (s batchSource) Len() int { return s.batch.Len }

func (s batchSource) Column(name string) (*column.Vector, error) { return s.batch.Column(name), nil }

// Evaluator runs a program, for one goroutine.
type Evaluator struct {
	program *Program
	frame   frame
}

// NewEvaluator returns an evaluator that has not been started.
func (p *Program) NewEvaluator() *Evaluator {
	return &Evaluator{program: p, frame: frame{memos: map[*node]*memo{}}}
}

// Start moves to other rows, and ends the life of the vectors that Eval gave.
func (e *Evaluator) Start(source Source) { e.frame.start(source, source.Len()) }

// Eval returns the values of expression i. The fault of one row is a *column.RowError.
func (e *Evaluator) Eval(i int) (*column.Vector, error) {
	n := e.program.outputs[i]
	result, err := e.frame.eval(n)
	if err != nil {
		if read, ok := errors.AsType[sourceError](err); ok {
			return nil, read.cause
		}
		return nil, err
	}
	if n.Type.Kind == column.Mixed && result.Offsets != nil {
		if n.isColumn() {
			return e.frame.states[n].read, nil
		}
		return nest(result.Vector), nil
	}
	return result.Vector, nil
}

// sourceError hides a source's error from the code that renumbers rows.
type sourceError struct{ cause error }

func (e sourceError) Error() string { return e.cause.Error() }

// True appends the rows of a Bool or Null vector that are true.
func True(v *column.Vector, dst []uint32) []uint32 {
	if v.Type.Kind != column.Bool {
		return dst
	}
	if v.Offsets != nil {
		v = anyTrue(new(column.Buffer), v, v.Offsets)
	}
	n := len(dst)
	dst = append(dst, make([]uint32, v.Len)...)
	for row := range v.Len {
		dst[n] = uint32(row)
		n += int(truthAt(v, row))
	}
	return dst[:n]
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// value is a node's result. When it has Offsets, origins names the node that made each row's list.
type value struct {
	*column.Vector
	origins []int32
}

// frame computes nodes over one set of rows: those of a source, or some of its parent's.
type frame struct {
	source Source
	parent *frame
	rows   []uint32 // in parent

	len    int
	batch  uint64
	states map[*node]*state
	memos  map[*node]*memo // nil where none are kept
}

// state is a node's result in one frame, and the memory for computing it.
type state struct {
	batch  uint64
	result value
	err    error

	buffer  column.Buffer
	header  column.Vector
	origins []int32
	rows    []uint32

	read      *column.Vector // a column as the source gave it
	unnesting unnesting

	inputs   []value
	vectors  []*column.Vector
	pairing  pairing
	branches []branch
	taken    []uint32
}

func (f *frame) start(source Source, rows int) {
	f.source, f.len = source, rows
	f.batch++
}

func (f *frame) eval(n *node) (value, error) {
	s := f.states[n]
	if s == nil {
		if s = new(state); f.states == nil {
			f.states = map[*node]*state{}
		}
		f.states[n] = s
	}
	if s.batch != f.batch {
		s.result, s.err = f.compute(n, s)
		s.batch = f.batch
	}
	return s.result, s.err
}

// has reports whether n costs no more than a copy, and can raise no row's error.
func (f *frame) has(n *node) bool {
	if n.bound == nil {
		return true
	}
	s := f.states[n]
	return s != nil && s.batch == f.batch && s.err == nil || f.parent != nil && f.parent.has(n)
}

func (f *frame) compute(n *node, s *state) (value, error) {
	switch {
	case n.fixed != nil:
		return s.repeat(n, f.len), nil
	case f.parent != nil && f.parent.has(n):
		whole, err := f.parent.eval(n)
		if err != nil {
			return value{}, err
		}
		return s.gather(whole, f.rows), nil
	case n.isColumn():
		return f.read(n, s)
	}
	if result, done, err := f.recall(n, s); done {
		return result, err
	}
	if err := f.evalInputs(n, s); err != nil {
		return value{}, err
	}
	result, err := s.call(n, n.bound.Apply, f.len)
	return result, named(n.name, err)
}

func (f *frame) read(n *node, s *state) (value, error) {
	v, err := f.source.Column(n.name)
	switch {
	case err != nil:
		return value{}, sourceError{err}
	case v == nil || v.Type.Kind == column.Null:
		v = s.buffer.AllNull(n.Type, f.len)
	case v.Type.Kind != n.Type.Kind || v.Len != f.len:
		return value{}, fmt.Errorf("column %q has %d rows of %s, and not %d of %s", n.name, v.Len, v.Type, f.len, n.Type)
	}
	s.read = v
	return s.originate(n, s.unnesting.unnest(v)), nil
}

func (f *frame) evalInputs(n *node, s *state) (err error) {
	s.inputs = column.Resize(s.inputs, len(n.inputs))
	if n.guard != nil {
		return f.evalGuarded(n, s)
	}
	for i, input := range n.inputs {
		if s.inputs[i], err = f.eval(input); err != nil {
			return err
		}
	}
	return nil
}

// repeat returns a constant for each row.
func (s *state) repeat(n *node, rows int) value {
	if s.result.Vector != nil && s.result.Len == rows {
		return s.result
	}
	s.rows = column.Resize(s.rows, rows) // never written, so all 0
	return s.originate(n, s.buffer.Gather(n.fixed, s.rows))
}

// originate returns a vector whose lists, if it has any, are n's own.
func (s *state) originate(n *node, v *column.Vector) value {
	if v.Offsets == nil {
		return value{Vector: v}
	}
	s.origins = column.Resize(s.origins, v.Len)
	kernel.Fill(s.origins, n.id)
	return value{v, s.origins}
}

func (s *state) gather(whole value, rows []uint32) value {
	s.origins = s.origins[:0]
	if whole.Offsets != nil {
		for _, row := range rows {
			s.origins = append(s.origins, whole.origins[row])
		}
	}
	return value{s.buffer.Gather(whole.Vector, rows), s.origins}
}

// call applies n's function, or a stand-in for it, to s.inputs.
func (s *state) call(n *node, apply applier, rows int) (value, error) {
	s.vectors = column.Resize(s.vectors, len(s.inputs))
	lists := false
	for i, input := range s.inputs {
		s.vectors[i] = input.Vector
		lists = lists || input.Offsets != nil
	}
	if lists && !n.bound.Lists {
		return s.callPerValue(n, apply, rows)
	}
	v, err := apply(&s.buffer, s.vectors, rows)
	if err != nil {
		return value{}, err
	}
	result := s.originate(n, s.retype(n, v))
	if n.guard != nil && v.Offsets != nil {
		s.inheritOrigins()
	}
	return result, nil
}

// retype returns a view of v without the stamps that a function may have passed on from an input.
func (s *state) retype(n *node, v *column.Vector) *column.Vector {
	s.header = *v
	if !n.Type.Stamped {
		s.header.Type.Stamped, s.header.Stamps = false, nil
	}
	return &s.header
}

// named says which function failed.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if inRow, ok := errors.AsType[*column.RowError](err); ok {
		return &column.RowError{Row: inRow.Row, Column: inRow.Column, Err: fmt.Errorf("%s: %w", name, inRow.Err)}
	}
	return fmt.Errorf("%s: %w", name, err)
}

// renumber moves a row's error to the row that it stands for.
func renumber(err error, rowOf func(int) int) error {
	if inRow, ok := errors.AsType[*column.RowError](err); ok {
		return &column.RowError{Row: rowOf(inRow.Row), Column: inRow.Column, Err: inRow.Err}
	}
	return err
}
