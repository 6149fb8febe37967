package registers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

// Vector returns a vector whose one row is a copy of r.
func Vector(t column.Type, r Row) *column.Vector {
	words := make([]uint32, r.words())
	r.writeTo(words)
	return &column.Vector{Type: t, Len: 1, Entries: layOut(words, []uint32{0, uint32(len(words))})}
}

// Check returns a *column.RowError for the first row that an accumulator would not have emitted, or
// that the family's own check refuses.
func Check(v *column.Vector, own func(Row) error) error {
	e := &v.Entries
	for i := range v.Len {
		row, err := CheckedRow(v, i)
		if err == nil {
			err = own(row)
		}
		if want := gateOf(e.Coupons[e.Starts[i]:e.Ends[i]]); err == nil && e.Gates != nil && e.Gates[i] != want {
			err = fmt.Errorf("its gate is %d, but should be %d", e.Gates[i], want)
		}
		if err != nil {
			return &column.RowError{Row: i, Err: err}
		}
	}
	return nil
}

// CheckedRow returns a view of a row whose form and content are sound.
func CheckedRow(v *column.Vector, i int) (Row, error) {
	row, err := rowAt(v, i)
	if err != nil {
		return Row{}, err
	}
	if err := row.check(v.Type.Sketch.Size); err != nil {
		return Row{}, fmt.Errorf("%w: %w", aggregate.ErrMalformed, err)
	}
	return row, nil
}

func (r Row) check(lgK int) error {
	switch {
	case r.Dense() && r.LgK() > lgK:
		return fmt.Errorf("it has lgK %d in a column of lgK %d", r.LgK(), lgK)
	case r.Dense() && slices.Max(r.Registers) > MaxValue:
		return fmt.Errorf("a register holds %d", slices.Max(r.Registers))
	case len(r.Coupons) > SparseLimit(lgK):
		return fmt.Errorf("%d coupons should be registers at lgK %d", len(r.Coupons), lgK)
	}
	for i, coupon := range r.Coupons {
		if coupon < leastCoupon {
			return errors.New("a coupon has the value 0")
		}
		if i > 0 && coupon >= r.Coupons[i-1] {
			return errors.New("its coupons repeat or are out of order")
		}
	}
	return nil
}
