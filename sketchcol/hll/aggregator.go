package hll

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/ids"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

func defineAggregator(call aggregate.Call) (*aggregate.Aggregator, error) {
	if err := call.Expect(1, 1, "size", "format", "from_sketches", "hashing", "encoding"); err != nil {
		return nil, err
	}
	fromSketches, err := aggregate.Option(call, "from_sketches", false)
	if err != nil {
		return nil, err
	}
	state, err := stateType(call, fromSketches)
	if err != nil {
		return nil, err
	}
	source := registers.Source{
		State: state, FromSketches: fromSketches,
		Rule:   ids.Rule{Hashing: state.Sketch.Hashing, Seed: ids.DataSketchesSeed},
		Coupon: couponOf,
		Decode: func(data []byte) (registers.Row, error) {
			s, err := Decode(data)
			return s.row, err
		},
	}
	return registers.NewAggregator(call, state, source.NewLifter), nil
}

func couponOf(h1, h2 uint64) uint32 {
	return registers.Coupon(byte(min(bits.LeadingZeros64(h2)+1, registers.MaxValue)), uint32(h1))
}

func stateType(call aggregate.Call, fromSketches bool) (state column.Type, err error) {
	built := columnType(DefaultLgK, HLL4)
	if built.Sketch.Hashing, err = hashingOf(call, fromSketches); err != nil {
		return state, err
	}
	if state, err = registers.StateType(call, built, checkType); err != nil {
		return state, err
	}
	lgK, sizeErr := aggregate.Option(call, "size", int64(state.Sketch.Size))
	format, formatErr := aggregate.Option(call, "format", state.Sketch.Format)
	state.Sketch.Size, state.Sketch.Format = int(lgK), format
	return state, cmp.Or(sizeErr, formatErr, checkLgK(lgK), checkFormat(Format(format)))
}

// hashingOf is the rule in force, with the string encoding that typed hashing leaves open for HLL.
func hashingOf(call aggregate.Call, fromSketches bool) (column.Hashing, error) {
	hashing, err := ids.HashingOf(call, fromSketches)
	if err != nil {
		return "", err
	}
	// A typed table follows Druid, but a call that names HashTyped asks for what that rule says.
	usual := "utf16le"
	if _, named := call.Options["hashing"]; named {
		usual = "utf8"
	}
	encoding, err := aggregate.Option(call, "encoding", usual)
	switch wide := strings.EqualFold(encoding, "utf16le"); {
	case err != nil:
		return "", err
	case !wide && !strings.EqualFold(encoding, "utf8"):
		return "", fmt.Errorf("encoding %q is neither utf8 nor utf16le", encoding)
	case wide && hashing == column.HashTyped:
		return column.HashTypedUTF16, nil
	}
	return hashing, nil
}
