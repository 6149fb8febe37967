package index

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/ogham/ogham/column/codec"
)

func view(t *testing.T, bitmaps []byte, offsets []int64, rows int) *Index {
	t.Helper()
	section := func(data []byte) *codec.Section {
		return codec.NewSection(data, codec.AppendChecksums(nil, data), func(_ int, reason string) error { return errors.New(reason) })
	}
	x, err := View(section(codec.AppendInts(nil, offsets, nil)), section(bitmaps), len(offsets)-1, rows)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

const cardinality = 40

// mixedCodes gives bitsets for code 0, arrays for 1, runs for 2, runs and arrays for 3, and plain lists above.
func mixedCodes(rng *rand.Rand, rows int) []uint32 {
	codes := make([]uint32, rows)
	for row := range codes {
		switch draw := rng.IntN(20000); {
		case row%5000 > 4700 || row%65536 < 3:
			codes[row] = 2
		case row > 500 && row < 900 || draw == 0:
			codes[row] = 3
		case draw == 1:
			codes[row] = 4 + rng.Uint32N(cardinality-4)
		case draw < 700:
			codes[row] = 1
		}
	}
	return codes
}

func TestMarkEqualsAScanOfTheCodes(t *testing.T) {
	for _, rows := range []int{1, 65536, 150001, 330000} {
		rng := rand.New(rand.NewPCG(uint64(rows), 1))
		codes := mixedCodes(rng, rows)
		postings := Invert(codes, nil, cardinality)
		bitmaps, offsets, err := postings.Append(nil)
		if err != nil {
			t.Fatal(err)
		}
		x := view(t, bitmaps, offsets, rows)
		if err := x.Verify(postings); err != nil {
			t.Error(err)
		}
		for trial := range 60 {
			first, got := 64*rng.IntN(rows/64+2), make([]uint64, rng.IntN(3000))
			from, to := trial%5, []int{trial%5 + 1, cardinality, trial % 5}[trial%3]
			for i := range got {
				got[i] = 1 << (i % 64) // must survive
			}
			want := slices.Clone(got)
			for row := first; row < min(rows, first+64*len(want)); row++ {
				if code := int(codes[row]); from <= code && code < to {
					want[(row-first)/64] |= 1 << (row % 64)
				}
			}
			if err := x.Mark(got, first, from, to); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%d rows, %d words from row %d, codes %d to %d: wrong marks, %v", rows, len(got), first, from, to, err)
			}
			if size, err := x.Bytes(from, to); err != nil || size != int(offsets[to]-offsets[from]) {
				t.Fatalf("codes %d to %d take %d bytes, %v", from, to, size, err)
			}
		}
	}
}

func TestTheLibraryReadsWhatIsNotInline(t *testing.T) {
	postings := Invert(mixedCodes(rand.New(rand.NewPCG(1, 1)), 330000), nil, cardinality)
	bitmaps, offsets, err := postings.Append(nil)
	if err != nil {
		t.Fatal(err)
	}
	for code := range cardinality {
		stored, read := bitmaps[offsets[code]:offsets[code+1]], roaring.New()
		if _, inline := inlineRows(stored); inline != (code > 3) {
			t.Errorf("code %d: inline is %v", code, inline)
		} else if !inline && (read.UnmarshalBinary(stored) != nil || !slices.Equal(read.ToArray(), postings.of(code))) {
			t.Errorf("code %d: the library reads other rows", code)
		}
	}
}

func TestListsAreIndexedOncePerRow(t *testing.T) {
	p := Invert([]uint32{1, 2, 1, 0, 2}, []uint32{0, 3, 3, 5}, 3)
	for code, want := range [][]uint32{{1, 2}, {0}, {0, 2}} {
		if !slices.Equal(p.of(code), want) {
			t.Errorf("code %d has rows %v, want %v", code, p.of(code), want)
		}
	}
}

func TestBadBitmapsAreErrors(t *testing.T) {
	stored := func(change func(data []byte), rows ...uint32) []byte {
		bitmap := roaring.BitmapOf(rows...)
		bitmap.RunOptimize()
		data, err := bitmap.ToBytes()
		if err != nil {
			t.Fatal(err)
		}
		change(data)
		return data
	}
	asIs := func([]byte) {}
	var alternate []uint32
	for row := uint32(1); row < 10000; row += 2 {
		alternate = append(alternate, row)
	}
	for name, test := range map[string]struct {
		bitmap []byte
		rows   int
		want   error
	}{
		"nothing":            {nil, 9, errMalformed},
		"cut short":          {stored(asIs, 1, 5)[:19], 9, errMalformed},
		"many containers":    {stored(func(data []byte) { data[5] = 9 }, 1), 9, errMalformed},
		"repeat in an array": {stored(func(data []byte) { data[18] = 1 }, 1, 5), 9, errDisorder},
		"repeat in a list":   {appendInline(nil, []uint32{3, 3}), 9, errDisorder},
		"repeated container": {stored(func(data []byte) { data[12] = 0 }, 1, 70000), 80000, errDisorder},
		"overlapping runs":   {stored(func(data []byte) { data[15] = 4 }, 1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16), 20, errDisorder},
		"list too far":       {appendInline(nil, []uint32{9}), 9, errPastEnd},
		"array too far":      {stored(asIs, 1, 9), 9, errPastEnd},
		"run too far":        {stored(asIs, 4, 5, 6, 7, 8, 9), 9, errPastEnd},
		"bitset too far":     {stored(asIs, alternate...), 9999, errPastEnd},
		"container too far":  {stored(asIs, 1, 70000), 9, errPastEnd},
	} {
		x := view(t, test.bitmap, []int64{0, int64(len(test.bitmap))}, test.rows)
		if err := x.Mark(make([]uint64, 2000), 0, 0, 1); err == nil || !strings.HasSuffix(err.Error(), test.want.Error()) {
			t.Errorf("%s: Mark gave %v", name, err)
		}
		if x.Verify(Invert([]uint32{0}, nil, 1)) == nil {
			t.Errorf("%s: Verify passed", name)
		}
	}
}
