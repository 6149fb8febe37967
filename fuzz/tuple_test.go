package fuzz

import (
	"testing"

	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/tuple"
)

func FuzzTupleDecode(f *testing.F) {
	for i, n := range []int{0, 1, 3, 100} {
		f.Add(sketchtest.Image(tuple.Family, hashesOf(tuple.Family, 4, 1+i%2, sketchtest.Longs(0, n).Longs)))
	}
	f.Add([]byte("\x01\x01\x09\x02\x08\x01\xcc\x93" + "theta..\x01" + "\x00\x00\x00\x00\x00\x00\x80\x3f\x01\x00\x00\x00\x00\x00\x00\x00" + "a hash.\x00" + "a value."))
	f.Fuzz(func(t *testing.T, data []byte) {
		hashesSurvive(t, tuple.Family, data)
		v, err := tuple.Family.Decode(data)
		if err != nil {
			return
		}
		other := hashesOf(tuple.Family, 4, v.Type.Sketch.Width, []int64{1, 2, 4})
		if p, err := sketchtest.Apply(tuple.Family, "tuple_t_test", v, other); err == nil && (p.Doubles[0] < 0 || p.Doubles[0] > 1) {
			t.Fatalf("a p-value of %v", p.Doubles[0])
		}
	})
}

func FuzzTupleEntries(f *testing.F) {
	hashesSeedEntries(f)
	f.Fuzz(func(t *testing.T, data []byte, cut uint16, shape uint8) {
		hashesMergeAnything(t, tuple.Family, 16>>(shape%5), 1+int(shape/5%3), data, cut)
	})
}

func FuzzTupleMerge(f *testing.F) {
	f.Add(int64(0), uint16(1), uint16(2), uint16(0), uint16(0), uint8(0), uint8(0))
	f.Add(int64(7), uint16(200), uint16(380), uint16(3000), uint16(150), uint8(7), uint8(5))
	f.Fuzz(func(t *testing.T, first int64, a, b, c, stride uint16, lgSize, width uint8) {
		hashesObeyTheLaws(t, tuple.Family, 1<<(lgSize%13), 1+int(width%6), first, [3]uint16{a, b, c}, stride)
	})
}
