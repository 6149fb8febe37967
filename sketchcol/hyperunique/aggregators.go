package hyperunique

import (
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/ids"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// couponOf takes the bucket from the hash's last two bytes, read big-endian.
func couponOf(h1, h2 uint64) uint32 {
	bucket := bits.ReverseBytes16(uint16(h2>>48)) % buckets
	return registers.Coupon(byte(min(bits.TrailingZeros64(h1)+1, registers.MaxValue)), uint32(bucket))
}

func newSource(call aggregate.Call, rule ids.Rule, fromSketches bool) (registers.Source, error) {
	built := columnType
	built.Sketch.Hashing = rule.Hashing
	state, err := registers.StateType(call, built, checkType)
	decode := func(data []byte) (registers.Row, error) {
		s, err := Decode(data)
		return s.row, err
	}
	return registers.Source{State: state, Rule: rule, Coupon: couponOf, Decode: decode, FromSketches: fromSketches}, err
}

func defineHyperUnique(call aggregate.Call) (*aggregate.Aggregator, error) {
	if err := call.Expect(1, 1, "from_sketches", "hashing"); err != nil {
		return nil, err
	}
	fromSketches, err := aggregate.Option(call, "from_sketches", false)
	if err != nil {
		return nil, err
	}
	hashing, err := ids.HashingOf(call, fromSketches)
	if err != nil {
		return nil, err
	}
	source, err := newSource(call, ids.Rule{Hashing: hashing, KeepEmpty: true, NumbersAsText: true}, fromSketches)
	if err != nil {
		return nil, err
	}
	return registers.NewAggregator(call, source.State, source.NewLifter), nil
}

func defineCardinality(call aggregate.Call) (*aggregate.Aggregator, error) {
	if err := call.Expect(1, -1, "by_row", "hashing"); err != nil {
		return nil, err
	}
	byRow, err := aggregate.Option(call, "by_row", false)
	if err != nil {
		return nil, err
	}
	hashing, err := ids.HashingOf(call, false)
	if err != nil {
		return nil, err
	}
	if hashing == column.HashTyped {
		hashing = column.HashTypedUTF16 // unlike hyperUnique, so that the two cannot be combined by mistake
	}
	source, err := newSource(call, ids.Rule{Hashing: hashing, KeepEmpty: true, NumbersAsText: call.Ingesting, RawReals: true}, false)
	if err != nil {
		return nil, err
	}
	if call.Args[0].Type.Kind == column.Sketch {
		return registers.NewAggregator(call, source.State, source.NewLifter), nil
	}
	return registers.NewAggregator(call, source.State, func() aggregate.Lifter {
		return newCardinalityLifter(source, len(call.Args), byRow)
	}), nil
}
