package fuzz

import (
	"slices"
	"testing"

	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/index"
)

const bitmapRows = 5<<16 - 7

func bitmapView(t *testing.T, bitmaps []byte, offsets []int64, rows int) *index.Index {
	x, err := index.View(codecSection(codec.AppendInts(nil, offsets, nil)), codecSection(bitmaps), len(offsets)-1, rows)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// bitmapOf draws rows from bytes in threes: a gap, a count and a stride. It returns a code for each
// row, which is 1 for those drawn, and the codes' bitmaps.
func bitmapOf(t testing.TB, recipe []byte) (codes []uint32, bitmaps []byte, offsets []int64) {
	for ; len(recipe) >= 3 && len(codes) < bitmapRows; recipe = recipe[3:] {
		codes = append(codes, make([]uint32, int(recipe[0])*int(recipe[0]))...)
		for range 1 + int(recipe[1])*int(recipe[1])/8 {
			codes = append(append(codes, 1), make([]uint32, recipe[2]%4)...)
		}
	}
	codes = codes[:min(len(codes), bitmapRows)]
	bitmaps, offsets, err := index.Invert(codes, nil, 2).Append(nil)
	if err != nil {
		t.Fatal(err)
	}
	return codes, bitmaps, offsets
}

// bitmapRecipes give a plain list, an array, a bitset, and runs with a table of places.
var bitmapRecipes = [][]byte{{3, 2, 1}, {9, 12, 2}, {0, 200, 1}, slices.Repeat([]byte{255, 20, 0}, 5)}

// FuzzBitmap checks that any bytes are refused as damage or mark only rows that exist.
func FuzzBitmap(f *testing.F) {
	for _, recipe := range bitmapRecipes {
		_, bitmaps, offsets := bitmapOf(f, recipe)
		f.Add(bitmaps[offsets[1]:], uint16(0))
	}
	f.Fuzz(func(t *testing.T, bitmap []byte, firstWord uint16) {
		x, words := bitmapView(t, bitmap, []int64{0, int64(len(bitmap))}, bitmapRows), make([]uint64, bitmapRows/64+2)
		codecRefused(t, x.Verify(index.Invert(make([]uint32, 100), nil, 1)))
		codecRefused(t, x.Mark(words[int(firstWord)%len(words):], int(firstWord)%len(words)*64, 0, 1))
		if words[bitmapRows/64]>>(bitmapRows%64) != 0 || words[len(words)-1] != 0 {
			t.Fatal("a row past the end is marked")
		}
	})
}

// FuzzBitmapRoundTrip checks that any window of a written bitmap marks just its rows.
func FuzzBitmapRoundTrip(f *testing.F) {
	for _, recipe := range bitmapRecipes {
		f.Add(recipe, uint16(0), uint16(5000))
	}
	f.Fuzz(func(t *testing.T, recipe []byte, firstWord, wordCount uint16) {
		codes, bitmaps, offsets := bitmapOf(t, recipe)
		x, first := bitmapView(t, bitmaps, offsets, len(codes)), int(firstWord)%(len(codes)/64+1)*64
		got, want := make([]uint64, wordCount), make([]uint64, wordCount)
		for i, code := range codes[first:min(len(codes), first+64*len(want))] {
			want[i/64] |= uint64(code) << (i % 64)
		}
		if err := x.Mark(got, first, 1, 2); err != nil || !slices.Equal(got, want) {
			t.Fatalf("other rows are marked: %v", err)
		}
		if err := x.Verify(index.Invert(codes, nil, 2)); err != nil {
			t.Fatal(err)
		}
	})
}
