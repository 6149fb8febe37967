package fuzz

import (
	"bytes"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/hyperunique"
)

func FuzzHyperUniqueDecode(f *testing.F) {
	for _, n := range []int{0, 1, 60, 200, 50_000} {
		f.Add(sketchtest.Image(hyperunique.Family, registersOf(hyperunique.Family, nil, sketchtest.Longs(0, n))))
	}
	f.Add([]byte("\x00\x00\x01\x01\x4d\x10"))     // version 0
	f.Add([]byte("\x01\x00\x00\x00\x40\x00\x00")) // an overflow alone
	f.Fuzz(func(t *testing.T, data []byte) { registersSurvive(t, hyperunique.Family, data) })
}

func FuzzHyperUniqueEntries(f *testing.F) {
	sparse := []byte("\x07\x00\x00\x50\x09\x00\x00\x04")
	f.Add(sparse, uint16(1), uint8(44), uint8(63))
	f.Add(append(append(sparse, 11, 0, 0, 0), bytes.Repeat([]byte{1, 2, 30, 4}, 512)...), uint16(2), uint8(44), uint8(0))
	typ := registersOf(hyperunique.Family, nil, column.Longs()).Type
	f.Fuzz(func(t *testing.T, data []byte, cut uint16, gate, nextGate uint8) {
		registersMergeAnything(t, hyperunique.Family, typ, data, cut, [2]byte{gate, nextGate})
	})
}

func FuzzHyperUniqueMerge(f *testing.F) {
	f.Add(int64(0), uint16(3), uint16(4), uint16(0), uint16(2))
	f.Add(int64(7), uint16(100), uint16(190), uint16(30_000), uint16(90))
	f.Fuzz(func(t *testing.T, first int64, a, b, c, stride uint16) {
		registersObeyTheLaws(t, hyperunique.Family, nil, first, [3]uint16{a, b, c}, stride)
	})
}
