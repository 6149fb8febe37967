package ogham

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/spell"
)

// Row is one event, by the names of the schema's inputs. What it leaves out is null. A value is a
// number, a string, a bool, a time, a slice of or pointer to one of those, or a sketch or its bytes.
type Row map[string]any

// bufferedRows spreads the writer's cost for each batch.
const bufferedRows = 2048

// rowBuffer turns rows into batches.
type rowBuffer struct {
	names   []string
	times   []int64
	values  [][]any
	buffers []column.Buffer
	// taken counts the rows of earlier batches.
	taken int
}

func newRowBuffer(schema Schema) *rowBuffer {
	names := slices.DeleteFunc(schema.Inputs(), func(name string) bool { return name == column.TimeName })
	return &rowBuffer{names: names, values: make([][]any, len(names)), buffers: make([]column.Buffer, len(names))}
}

func (b *rowBuffer) add(at time.Time, row Row) error {
	millis, err := millisOf(at)
	if err != nil {
		return err
	}
	known := 0
	for i, name := range b.names {
		value, present := row[name]
		if present {
			known++
		}
		if value, err = column.Normalize(value); err != nil {
			return fmt.Errorf("column %q: %w", name, err)
		}
		b.values[i] = append(b.values[i][:len(b.times)], value) // over what a refused row left
	}
	if known < len(row) {
		return b.unknownName(row)
	}
	b.times = append(b.times, millis)
	return nil
}

func (b *rowBuffer) unknownName(row Row) error {
	var unknown []string
	for name := range row {
		if !slices.Contains(b.names, name) {
			unknown = append(unknown, name)
		}
	}
	name := slices.Min(unknown)
	return fmt.Errorf("the schema reads no input %q%s", name, spell.Hint(name, b.names))
}

// take returns the rows so far, in a batch that lives until the next add.
func (b *rowBuffer) take() *column.Batch {
	n := len(b.times)
	batch := new(column.Batch).Add(column.TimeName, column.Times(b.times...))
	for i, name := range b.names {
		batch.Add(name, b.buffers[i].Narrow(&column.Vector{Type: column.Type{Kind: column.Mixed}, Len: n, Any: b.values[i][:n]}))
	}
	b.times, b.taken = b.times[:0], b.taken+n
	return batch
}

func millisOf(t time.Time) (int64, error) {
	if t.IsZero() {
		return 0, errors.New("the time is not set")
	}
	if millis := t.UnixMilli(); calendar.InRange(millis) && time.UnixMilli(millis).Unix() == t.Unix() { // UnixMilli can overflow
		return millis, nil
	}
	return 0, fmt.Errorf("the time %s is out of range", t)
}
