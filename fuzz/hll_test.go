package fuzz

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/hll"
)

// The helpers named for registers serve hyperUnique too, which has the same column.

func registersOf(f *family.Family, options sketchtest.Options, ids *column.Vector) *column.Vector {
	return sketchtest.Must(sketchtest.Build(f.Aggregators[f.Name], options, ids))
}

func registersUnion(f *family.Family, inputs ...any) *column.Vector {
	return sketchtest.Must(sketchtest.Apply(f, "union", inputs...))
}

// registersSurvive checks that whatever decodes comes back the same from its own image, and from a merge.
func registersSurvive(t *testing.T, f *family.Family, data []byte) {
	v, err := f.Decode(data)
	if err != nil {
		return
	}
	image, estimate := sketchtest.Image(f, v), sketchtest.Value(f, v).Estimate()
	for _, again := range []*column.Vector{sketchtest.Must(f.Decode(image)), registersUnion(f, v)} {
		if got := sketchtest.Value(f, again); !bytes.Equal(sketchtest.Image(f, again), image) || got.Estimate() != estimate || estimate < 0 {
			t.Fatalf("%x, with the estimate %v, came back as %v", image, estimate, got)
		}
	}
}

// registersMergeAnything reads data as the words of two rows. Entries from a file are untrusted, so
// every function gives an error or some answer, and sound rows give a sound union.
func registersMergeAnything(t *testing.T, f *family.Family, typ column.Type, data []byte, cut uint16, gates [2]byte) {
	v := &column.Vector{Type: typ, Len: 2, Entries: column.Entries{Gates: gates[:]}}
	for ; len(data) >= 4; data = data[4:] {
		v.Entries.Coupons = append(v.Entries.Coupons, binary.LittleEndian.Uint32(data))
	}
	words := uint32(len(v.Entries.Coupons))
	v.Entries.SetOffsets([]uint32{0, min(uint32(cut), words), words})
	sound := f.Check(v) == nil
	_, estimateErr := sketchtest.Apply(f, "estimate", v)
	_, valueErr := f.Value(v, 1)
	merged, err := sketchtest.Build(f.Aggregators[f.Name], nil, v)
	if err == nil {
		_, _ = sketchtest.Apply(f, "estimate", merged)
		err = f.Check(merged)
	}
	if sound && (err != nil || estimateErr != nil || valueErr != nil) {
		t.Fatalf("sound rows fail: %v, %v, %v", err, estimateErr, valueErr)
	}
}

// registersObeyTheLaws checks that a union of three ranges of ids is the same in any order and grouping, with
// repeats, and after a trip through portable bytes. It is also the sketch of all their ids.
func registersObeyTheLaws(t *testing.T, f *family.Family, options sketchtest.Options, first int64, lengths [3]uint16, stride uint16) {
	var parts [3]*column.Vector
	var all []int64
	for i, length := range lengths {
		ids := sketchtest.Longs(first+int64(i)*int64(stride), int(length))
		parts[i], all = registersOf(f, options, ids), append(all, ids.Longs...)
	}
	a, b, c := parts[0], parts[1], parts[2]
	want := sketchtest.Image(f, registersOf(f, options, column.Longs(all...)))
	for i, v := range []*column.Vector{
		registersUnion(f, a, b, c),
		registersUnion(f, registersUnion(f, c, b), a),
		registersUnion(f, b, registersUnion(f, a, c, a), b),
		sketchtest.Must(f.Decode(want)),
	} {
		if got := sketchtest.Image(f, v); !bytes.Equal(got, want) {
			t.Fatalf("union %d is %x, want %x", i, got, want)
		}
	}
}

func hllOptions(lgK, format uint8) sketchtest.Options {
	return sketchtest.Options{"size": int64(4 + lgK%18), "format": string([]hll.Format{hll.HLL4, hll.HLL6, hll.HLL8}[format%3])}
}

func FuzzHLLDecode(f *testing.F) {
	for format := range uint8(3) {
		for _, n := range []int{0, 1, 9, 5000} {
			f.Add(sketchtest.Image(hll.Family, registersOf(hll.Family, hllOptions(format*2, format), sketchtest.Longs(0, n))))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { registersSurvive(t, hll.Family, data) })
}

func FuzzHLLEntries(f *testing.F) {
	f.Add([]byte("\x04\x00\x00\x00\x01\x02\x03\x04\x05\x06\x07\x08\x01\x02\x03\x04\x05\x06\x07\x3f\x07\x00\x00\x08\x09\x00\x00\x04"), uint16(5), uint8(0), uint8(62), uint8(1))
	f.Add([]byte("\x04\x01\x00\x00\x00\x00\x00\x00\x00\x00\x59\x40\x01\x02\x03\x04\x05\x06\x07\x08\x01\x02\x03\x04\x05\x06\x07\x08"), uint16(0), uint8(255), uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, cut uint16, gate, nextGate, lgK uint8) {
		typ := registersOf(hll.Family, hllOptions(lgK%8, 0), column.Longs()).Type
		registersMergeAnything(t, hll.Family, typ, data, cut, [2]byte{gate, nextGate})
	})
}

func FuzzHLLMerge(f *testing.F) {
	f.Add(int64(0), uint16(3), uint16(4), uint16(0), uint16(2), uint8(0), uint8(0))
	f.Add(int64(7), uint16(200), uint16(380), uint16(3000), uint16(150), uint8(8), uint8(1))
	f.Fuzz(func(t *testing.T, first int64, a, b, c, stride uint16, lgK, format uint8) {
		registersObeyTheLaws(t, hll.Family, hllOptions(lgK, format), first, [3]uint16{a, b, c}, stride)
	})
}
