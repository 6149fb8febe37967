package fuzz

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/segment"
	"github.com/ogham/ogham/sketchcol/theta"
)

// The helpers named for hashes serve tuples too, which have the same column.

// hashesOf returns the sketch of some ids. In a tuple, each of an id's values is its last byte.
func hashesOf(f *family.Family, size, width int, ids []int64) *column.Vector {
	values := make([]int64, len(ids))
	for i, id := range ids {
		values[i] = id & 255
	}
	args := append([]*column.Vector{column.Longs(ids...)}, slices.Repeat([]*column.Vector{column.Longs(values...)}, width)...)
	return sketchtest.Must(sketchtest.Build(f.Aggregators[f.Name], sketchtest.Options{"size": int64(size)}, args...))
}

func hashesApply(f *family.Family, name string, inputs ...any) *column.Vector {
	return sketchtest.Must(sketchtest.Apply(f, name, inputs...))
}

// hashesStored returns a file of the rows, each twice, so that their hashes are worth a dictionary.
func hashesStored(t testing.TB, v *column.Vector) []byte {
	rows := column.Sequence(nil, v.Len)
	return segtest.Write(t, new(column.Batch).Add("c", new(column.Buffer).Gather(v, slices.Concat(rows, rows))), segment.Meta{})
}

// hashesRead returns the rows of a file from hashesStored, or nil if it has too many or is refused.
func hashesRead(file []byte) *column.Vector {
	seg, err := segtest.Open(file)
	if err != nil || seg.Column("c") == nil || seg.Rows() == 0 || seg.Rows() > 1<<10 {
		return nil
	}
	v, _ := seg.Column("c").NewCursor().Read(column.Selection{To: seg.Rows()})
	return v
}

// hashesSurvive checks that whatever decodes comes back the same from its image, a union and a segment.
func hashesSurvive(t *testing.T, f *family.Family, data []byte) {
	v, err := f.Decode(data)
	if err != nil {
		return
	}
	image := sketchtest.Image(f, v)
	for i, again := range []*column.Vector{sketchtest.Must(f.Decode(image)), hashesApply(f, "union", v), hashesRead(hashesStored(t, v))} {
		if got := sketchtest.Image(f, again); !bytes.Equal(got, image) {
			t.Fatalf("%x came back from trip %d as %x", image, i, got)
		}
	}
	if bounds := hashesApply(f, "bounds", v, 2).Doubles; !(0 <= bounds[1] && bounds[1] <= bounds[2] && bounds[0] >= 0) {
		t.Fatalf("%x has the estimate and bounds %v", image, bounds)
	}
}

// hashesUseAnything checks that every function gives an error or some answer, as entries from a file
// are untrusted, and that sound rows give a sound union.
func hashesUseAnything(t *testing.T, f *family.Family, v *column.Vector) {
	sound := f.Check(v) == nil
	for name, args := range map[string][]any{"estimate": {v}, "bounds": {v, 1}, "union": {v, v}, "intersect": {v, v}, "difference": {v, v}} {
		if _, err := sketchtest.Apply(f, name, args...); sound && err != nil {
			t.Fatalf("%s of sound rows: %v", name, err)
		}
	}
	_, _, eraseErr := f.Erase(v, 1)
	merged, err := sketchtest.Build(f.Aggregators[f.Name], nil, v)
	if err == nil {
		err = f.Check(merged)
	}
	if sound && (err != nil || eraseErr != nil) {
		t.Fatalf("sound rows fail: %v, %v", err, eraseErr)
	}
}

// hashesMergeAnything reads data as the entries of two rows, in memory and in a segment.
func hashesMergeAnything(t *testing.T, f *family.Family, size, width int, data []byte, cut uint16) {
	v := &column.Vector{Type: hashesOf(f, size, width, nil).Type, Len: 2}
	for ; len(data) >= 8; data = data[8:] {
		v.Entries.Hashes = append(v.Entries.Hashes, binary.BigEndian.Uint64(data))
	}
	n := len(v.Entries.Hashes)
	v.Entries.Reals = make(column.RealSlice, n*width)
	v.Entries.SetOffsets([]uint32{0, uint32(min(int(cut), n)), uint32(n)})
	hashesUseAnything(t, f, v)
	hashesUseAnything(t, f, hashesRead(hashesStored(t, v)))
}

func hashesSeedEntries(f *testing.F) {
	sample := hashesOf(theta.Family, 16, 0, sketchtest.Longs(0, 100).Longs).Entries.Hashes
	f.Add(sketchtest.Must(binary.Append(nil, binary.BigEndian, slices.Concat(sample, sample[:9]))), uint16(17), uint8(0))
	f.Add(bytes.Repeat([]byte{0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 20), uint16(3), uint8(1))
}

// hashesObeyTheLaws checks, for three ranges of ids, that a union is the sketch of all their ids in any
// order and grouping, that intersection commutes, and that it and difference split a set in two.
func hashesObeyTheLaws(t *testing.T, f *family.Family, size, width int, first int64, lengths [3]uint16, stride uint16) {
	var parts [3]*column.Vector
	var all []int64
	for i, length := range lengths {
		ids := sketchtest.Longs(first+int64(i)*int64(stride), int(length%5000)).Longs
		parts[i], all = hashesOf(f, size, width, ids), append(all, ids...)
	}
	a, b, c := parts[0], parts[1], parts[2]
	whole := hashesOf(f, size, width, all)
	rows := sketchtest.Must(column.Concat(a.Type, c, a, b))
	for i, law := range [][2]*column.Vector{
		{whole, hashesApply(f, "union", a, b, c)},
		{whole, hashesApply(f, "union", c, hashesApply(f, "union", b, a))},
		{whole, sketchtest.Must(sketchtest.Build(f.Aggregators[f.Name], nil, rows))},
		{hashesApply(f, "intersect", a, b), hashesApply(f, "intersect", b, a)},
		{hashesApply(f, "difference", a, b, c), hashesApply(f, "difference", hashesApply(f, "difference", a, b), c)},
	} {
		if want, got := sketchtest.Image(f, law[0]), sketchtest.Image(f, law[1]); !bytes.Equal(got, want) {
			t.Fatalf("law %d gives %x, want %x", i, got, want)
		}
	}
	kept := func(v *column.Vector) []uint64 {
		return slices.DeleteFunc(slices.Clone(v.Entries.Hashes), func(entry uint64) bool { return entry >= 1<<63 })
	}
	split := slices.Sorted(slices.Values(append(kept(hashesApply(f, "intersect", a, b)), kept(hashesApply(f, "difference", a, b))...)))
	if own := kept(a); len(split) > len(own) || !slices.Equal(split, own[:len(split)]) || len(kept(b)) < size && len(split) != len(own) {
		t.Fatalf("intersection and difference hold %x, but the set is %x", split, own)
	}
}

func FuzzThetaDecode(f *testing.F) {
	for _, n := range []int{0, 1, 9, 100} {
		f.Add(sketchtest.Image(theta.Family, hashesOf(theta.Family, 16, 0, sketchtest.Longs(0, n).Longs)))
	}
	f.Add([]byte("\x01\x04\x03\x0c\x01\x1a\xcc\x93\x03\x12\x34\x56\x78\x90"))
	f.Add([]byte("\x03\x03\x02\x04\x01\x00\xcc\x93\x01\x00\x00\x00\x00\x00\x80\x3f" + "theta..\x01" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "a hash.\x00"))
	f.Fuzz(func(t *testing.T, data []byte) { hashesSurvive(t, theta.Family, data) })
}

func FuzzThetaEntries(f *testing.F) {
	hashesSeedEntries(f)
	f.Fuzz(func(t *testing.T, data []byte, cut uint16, lgSize uint8) {
		hashesMergeAnything(t, theta.Family, 16<<(lgSize%4), 0, data, cut)
	})
}

// FuzzThetaDictionary changes a file whose hashes are ranks, and repairs its checksums.
func FuzzThetaDictionary(f *testing.F) {
	sound := hashesStored(f, hashesOf(theta.Family, 128, 0, sketchtest.Longs(0, 1000).Longs))
	if hashesRead(sound).Entries.Ranked == nil {
		f.Fatal("the file has no dictionary")
	}
	f.Add(uint16(70), []byte{0xff})
	f.Add(uint16(1100), []byte{0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		file := segtest.Aligned(sound)
		copy(file[int(at)%len(file):], patch)
		segtest.Reseal(file)
		if err := segtest.Probe(file); err != nil {
			t.Fatal(err)
		}
		if v := hashesRead(file); v != nil && v.Type == hashesRead(sound).Type {
			hashesUseAnything(t, theta.Family, v)
		}
	})
}

func FuzzThetaMerge(f *testing.F) {
	f.Add(int64(0), uint16(16), uint16(17), uint16(0), uint16(2), uint8(0))
	f.Add(int64(7), uint16(200), uint16(380), uint16(3000), uint16(150), uint8(3))
	f.Fuzz(func(t *testing.T, first int64, a, b, c, stride uint16, lgSize uint8) {
		hashesObeyTheLaws(t, theta.Family, 16<<(lgSize%10), 0, first, [3]uint16{a, b, c}, stride)
	})
}
