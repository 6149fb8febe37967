package column

import (
	"fmt"
	"slices"
)

// Batch is a set of named vectors, each of Len rows.
type Batch struct {
	Len     int
	Names   []string
	Vectors []*Vector
}

// Add appends a column, and returns the batch. The first column sets Len.
func (b *Batch) Add(name string, v *Vector) *Batch {
	if len(b.Vectors) == 0 {
		b.Len = v.Len
	}
	b.Names, b.Vectors = append(b.Names, name), append(b.Vectors, v)
	return b
}

// Column returns the first column of that name, or nil.
func (b *Batch) Column(name string) *Vector {
	if i := slices.Index(b.Names, name); i >= 0 {
		return b.Vectors[i]
	}
	return nil
}

// Fields returns the columns' names and types.
func (b *Batch) Fields() []Field {
	fields := make([]Field, len(b.Names))
	for i, name := range b.Names {
		fields[i] = Field{name, b.Vectors[i].Type}
	}
	return fields
}

// Pick returns a view of the given rows, in that order. It shares dictionaries and sketch entries with b.
func (b *Batch) Pick(rows []uint32) *Batch {
	picked := &Batch{Len: len(rows), Names: slices.Clip(b.Names), Vectors: make([]*Vector, len(b.Vectors))}
	for i, v := range b.Vectors {
		picked.Vectors[i] = new(Buffer).Gather(v, rows)
	}
	return picked
}

// Bytes returns about how much memory the vectors cover.
func (b *Batch) Bytes() int {
	n := 0
	for _, v := range b.Vectors {
		n += v.Bytes()
	}
	return n
}

// Selection names positions: all from From up to To or, when Picked is not nil, those in Picked.
// Picked never descends, may repeat, and lies between From and To.
type Selection struct {
	From, To int
	Picked   []uint32
}

// Len returns the number of positions.
func (s Selection) Len() int {
	if s.Picked != nil {
		return len(s.Picked)
	}
	return s.To - s.From
}

// At returns the i-th position.
func (s Selection) At(i int) int {
	if s.Picked != nil {
		return int(s.Picked[i])
	}
	return s.From + i
}

// RowError is a fault in one row of a batch. Whoever knows the column's name fills it in, and
// whoever made the batch can turn Row into a line of a file.
type RowError struct {
	Row    int // from 0
	Column string
	Err    error
}

func (e *RowError) Error() string {
	if e.Column == "" {
		return fmt.Sprintf("row %d: %v", e.Row+1, e.Err)
	}
	return fmt.Sprintf("row %d, column %q: %v", e.Row+1, e.Column, e.Err)
}

func (e *RowError) Unwrap() error { return e.Err }
