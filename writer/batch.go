package writer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/spell"
)

// take returns the named columns of the caller's batch, in a batch that the writer may change.
// One that is absent is null, unless it is required.
func take(from *column.Batch, names, required []string) (*column.Batch, error) {
	if len(from.Names) != len(from.Vectors) {
		return nil, fmt.Errorf("the batch has %d names for %d vectors", len(from.Names), len(from.Vectors))
	}
	taken := &column.Batch{Len: from.Len, Names: slices.Clip(names), Vectors: make([]*column.Vector, len(names))}
	for i, name := range names {
		v := from.Column(name)
		switch {
		case v == nil && slices.Contains(required, name):
			return nil, fmt.Errorf("the batch has no column %q%s", name, spell.Hint(name, from.Names))
		case v == nil:
			v = &column.Vector{Len: from.Len}
		case v.Len != from.Len:
			return nil, fmt.Errorf("column %q has %d rows, but its batch has %d", name, v.Len, from.Len)
		case !fitsTogether(v):
			return nil, fmt.Errorf("the slices of column %q do not fit a %s vector of %d rows", name, v.Type, v.Len)
		}
		taken.Vectors[i] = v
	}
	return taken, nil
}

func fitsTogether(v *column.Vector) bool {
	if v.Len < 0 || v.Offsets != nil && (len(v.Offsets) <= v.Len || v.Offsets[0] != 0 || !slices.IsSorted(v.Offsets[:v.Len+1])) {
		return false
	}
	n := v.Values()
	switch kind := v.Type.Kind; {
	case v.Nulls != nil && len(v.Nulls) < n, v.Type.Stamped && len(v.Stamps) < v.Len:
		return false
	case kind.Integral():
		return len(v.Longs) >= n
	case kind.Real():
		return len(v.Doubles) >= n
	case kind == column.String:
		return n == 0 || v.Dict != nil && len(v.Codes) >= n && allBelow(v.Codes[:n], v.Dict.Len())
	case kind == column.Sketch:
		return len(v.Entries.Starts) >= n && len(v.Entries.Ends) >= n
	case kind == column.Mixed:
		return len(v.Any) >= n
	}
	return v.Type.Kind == column.Null
}

func allBelow(codes []uint32, limit int) bool {
	for _, code := range codes {
		if int64(code) >= int64(limit) {
			return false
		}
	}
	return true
}

// put sets a column of a batch that take returned.
func put(batch *column.Batch, name string, v *column.Vector) {
	if at := slices.Index(batch.Names, name); at >= 0 {
		batch.Vectors[at] = v
	} else {
		batch.Add(name, v)
	}
}

// subset keeps some rows of a batch, in reused memory.
type subset struct {
	rows    []uint32 // nil when all were kept
	buffers []column.Buffer
}

// keep returns the given rows, which ascend.
func (s *subset) keep(batch *column.Batch, rows []uint32) *column.Batch {
	if s.rows = nil; len(rows) == batch.Len {
		return batch
	}
	if s.rows = rows; len(s.buffers) < len(batch.Vectors) {
		s.buffers = make([]column.Buffer, len(batch.Vectors))
	}
	kept := &column.Batch{Len: len(rows), Names: slices.Clip(batch.Names), Vectors: make([]*column.Vector, len(batch.Vectors))}
	for i, v := range batch.Vectors {
		kept.Vectors[i] = s.buffers[i].Gather(v, rows)
	}
	return kept
}

// restore makes an error about one of the kept rows name that row's place before.
func (s *subset) restore(err error) error {
	if fault, ok := errors.AsType[*column.RowError](err); ok && fault.Row < len(s.rows) {
		fault.Row = int(s.rows[fault.Row])
	}
	return err
}

// inColumn names the column that an error is about.
func inColumn(err error, name string) error {
	fault, ok := errors.AsType[*column.RowError](err)
	switch {
	case err != nil && !ok:
		return fmt.Errorf("column %q: %w", name, err)
	case ok && fault.Column == "":
		fault.Column = name
	}
	return err
}
