package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ogham/ogham/column"
)

// cell is a value of a JSON column. A Mixed cell starts a list, whose items are the row's other cells.
type cell struct {
	row  uint32
	kind column.Kind
	bits uint64 // an integer, a double's bits, or a string's length
}

// jsonColumn collects one field's values, and picks the vector's type once it has seen them all.
type jsonColumn struct {
	cells []cell
	text  texts // its data holds the strings end to end
	seen  bool

	buffer column.Buffer
	vector *column.Vector
}

func (c *jsonColumn) reset() {
	c.cells = c.cells[:0]
	c.text.reset()
}

func (c *jsonColumn) startList(row uint32) {
	c.cells = append(c.cells, cell{row: row, kind: column.Mixed})
}

// add appends a scalar that the decoder has checked.
func (c *jsonColumn) add(row uint32, raw []byte) error {
	value := cell{row: row}
	switch raw[0] {
	case 'n':
	case 't':
		value.kind, value.bits = column.Bool, 1
	case 'f':
		value.kind = column.Bool
	case '"':
		before := len(c.text.data)
		c.text.data = appendUnquoted(c.text.data, raw)
		value.kind, value.bits = column.String, uint64(len(c.text.data)-before)
	default:
		return c.addNumber(row, raw)
	}
	c.cells = append(c.cells, value)
	return nil
}

func (c *jsonColumn) addNumber(row uint32, raw []byte) error {
	if slices.ContainsFunc(raw, func(c byte) bool { return c == '.' || c > '9' }) {
		x, err := strconv.ParseFloat(string(raw), 64)
		if err != nil {
			return fmt.Errorf("%.80s does not fit a double", raw)
		}
		c.cells = append(c.cells, cell{row, column.Double, math.Float64bits(x)})
	} else if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		c.cells = append(c.cells, cell{row, column.Long, uint64(n)})
	} else {
		// As a double, two long ids could round to the same value.
		c.text.data = append(c.text.data, raw...)
		c.cells = append(c.cells, cell{row, column.String, uint64(len(raw))})
	}
	return nil
}

// dropRow forgets what a record added before it proved bad.
func (c *jsonColumn) dropRow(row uint32) {
	for n := len(c.cells); n > 0 && c.cells[n-1].row == row; n-- {
		if c.cells[n-1].kind == column.String {
			c.text.data = c.text.data[:len(c.text.data)-int(c.cells[n-1].bits)]
		}
		c.cells = c.cells[:n-1]
	}
}

func (c *jsonColumn) finish(rows int) {
	kind, lists := column.Null, false
	for _, value := range c.cells {
		switch {
		case value.kind == column.Mixed:
			lists = true
		case kind == column.Null:
			kind = value.kind
		case value.kind != kind && value.kind != column.Null:
			kind = column.Mixed
		}
	}
	switch {
	case kind == column.String || kind == column.Null && lists:
		c.vector = c.strings(rows, lists)
	case kind == column.Mixed || lists:
		c.vector = c.mixed(rows)
	default:
		c.vector = c.numbers(rows, kind)
	}
}

func (c *jsonColumn) strings(rows int, lists bool) *column.Vector {
	t, cells, end := &c.text, c.cells, uint32(0)
	for row := range uint32(rows) {
		values, inList := len(t.ends), false
		for ; len(cells) > 0 && cells[0].row == row; cells = cells[1:] {
			switch kind := cells[0].kind; {
			case kind == column.Mixed:
				inList = true
			case kind == column.String:
				end += uint32(cells[0].bits)
				t.ends = append(t.ends, end)
			case inList:
				t.ends = append(t.ends, end)
				t.markNull()
			}
		}
		if lists {
			t.endList()
		} else if len(t.ends) == values {
			t.ends = append(t.ends, end)
			t.markNull()
		}
	}
	return t.finish()
}

func (c *jsonColumn) numbers(rows int, kind column.Kind) *column.Vector {
	v := c.buffer.AllNull(column.Type{Kind: kind}, rows)
	present := 0
	for _, value := range c.cells {
		switch value.kind {
		case column.Null:
			continue
		case column.Double:
			v.Doubles[value.row] = math.Float64frombits(value.bits)
		default:
			v.Longs[value.row] = int64(value.bits)
		}
		v.Nulls[value.row] = false
		present++
	}
	if present == rows {
		v.Nulls = nil
	}
	return v
}

func (c *jsonColumn) mixed(rows int) *column.Vector {
	v := c.buffer.AllNull(column.Type{Kind: column.Mixed}, rows)
	text := c.text.data
	box := func(value cell) any {
		switch value.kind {
		case column.Bool:
			return value.bits != 0
		case column.Long:
			return int64(value.bits)
		case column.Double:
			return math.Float64frombits(value.bits)
		case column.String:
			s := string(text[:value.bits])
			text = text[value.bits:]
			return s
		}
		return nil
	}
	for cells := c.cells; len(cells) > 0; {
		first := cells[0]
		if cells = cells[1:]; first.kind != column.Mixed {
			v.Any[first.row] = box(first)
			continue
		}
		list := []any{}
		for ; len(cells) > 0 && cells[0].row == first.row; cells = cells[1:] {
			list = append(list, box(cells[0]))
		}
		v.Any[first.row] = list
	}
	return v
}
