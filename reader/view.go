package reader

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/segment"
)

// part is where rows lie: in a segment, or in a batch of a source query's result.
type part struct {
	seg   *segment.Segment
	batch *column.Batch
}

// guard runs work that reads the part, and turns a fault on a mapped file into an error.
func (p part) guard(work func() error) error {
	if p.seg == nil {
		return work()
	}
	return p.seg.Guard(work)
}

// view evaluates one program over selected rows of a part, for one goroutine.
type view struct {
	scope     *scope
	evaluator *expr.Evaluator
	columns   []*viewColumn

	part part
	rows column.Selection
}

type viewColumn struct {
	name string
	typ  column.Type

	seg    *segment.Segment // the one that stored belongs to
	stored *segment.Column
	cursor segment.Cursor

	buffer    column.Buffer
	positions []uint32
	vector    column.Vector
}

func newView(s *scope, program *expr.Program) *view {
	return &view{scope: s, evaluator: program.NewEvaluator()}
}

// start points the view at other rows, and ends the life of the vectors it gave.
func (v *view) start(p part, rows column.Selection) {
	v.part, v.rows = p, rows
	v.evaluator.Start(v)
}

// evalAll evaluates the program's first len(dst) expressions.
func (v *view) evalAll(dst []*column.Vector) (err error) {
	for i := range dst {
		if dst[i], err = v.eval(i); err != nil {
			return err
		}
	}
	return nil
}

func (v *view) eval(i int) (*column.Vector, error) {
	vector, err := v.evaluator.Eval(i)
	return vector, withoutRow(err)
}

// withoutRow drops a position in a batch from an error, as it means nothing to whoever asked.
func withoutRow(err error) error {
	if inRow, ok := errors.AsType[*column.RowError](err); ok {
		return inRow.Err
	}
	return err
}

// Len implements expr.Source.
func (v *view) Len() int { return v.rows.Len() }

// Column implements expr.Source. A column that the part lacks is all null.
func (v *view) Column(name string) (*column.Vector, error) {
	c := v.columnNamed(name)
	if v.part.seg == nil {
		return c.gather(v.part.batch.Column(name), v.rows), nil
	}
	if c.seg != v.part.seg {
		stored, err := v.scope.storedColumn(v.part.seg, name)
		if err != nil {
			return nil, err
		}
		if c.seg, c.stored = v.part.seg, stored; stored != nil {
			c.cursor.Reset(stored)
		}
	}
	if c.stored == nil {
		return c.buffer.AllNull(c.typ, v.Len()), nil
	}
	read, err := c.cursor.Read(v.rows)
	if err != nil {
		return nil, err
	}
	c.vector = *read
	c.vector.Type = c.typ
	return &c.vector, nil
}

func (v *view) columnNamed(name string) *viewColumn {
	for _, c := range v.columns {
		if c.name == name {
			return c
		}
	}
	c := &viewColumn{name: name}
	c.typ, _ = v.scope.find(name)
	v.columns = append(v.columns, c)
	return c
}

func (c *viewColumn) gather(whole *column.Vector, rows column.Selection) *column.Vector {
	switch {
	case whole == nil:
		return c.buffer.AllNull(c.typ, rows.Len())
	case rows.Picked != nil:
		return c.buffer.Gather(whole, rows.Picked)
	case rows.Len() == whole.Len:
		return whole
	}
	c.positions = appendRows(c.positions[:0], rows)
	return c.buffer.Gather(whole, c.positions)
}

func appendRows(dst []uint32, rows column.Selection) []uint32 {
	if rows.Picked != nil {
		return append(dst, rows.Picked...)
	}
	for row := rows.From; row < rows.To; row++ {
		dst = append(dst, uint32(row))
	}
	return dst
}

// storedColumn returns a segment's column, or nil if the segment or the scope lacks it.
func (s *scope) storedColumn(seg *segment.Segment, name string) (*segment.Column, error) {
	want, known := s.find(name)
	stored := seg.Column(name)
	if !known || stored == nil || stored.Type().Kind == column.Null {
		return nil, nil
	}
	if !sameLayout(stored.Type(), want) {
		return nil, fmt.Errorf("%w: %s: column %q is a %s there, but a %s in %s", segment.ErrCorrupt, seg.Path(), name, stored.Type(), want, s.name)
	}
	return stored, nil
}

// sameLayout reports whether vectors of one type can be read as the other. Sketch sizes may differ.
func sameLayout(a, b column.Type) bool {
	return a.Kind == b.Kind && a.Stamped == b.Stamped && a.Sketch.Family == b.Sketch.Family &&
		a.Sketch.EntryBytes == b.Sketch.EntryBytes && a.Sketch.Width == b.Sketch.Width
}
