package segment_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// smallFile has every type of column, and time in runs.
func smallFile(t *testing.T) []byte {
	batch, meta := segtest.Sample(0, 16)
	return segtest.Write(t, batch, meta)
}

func addressOf(t *testing.T, err error, size int) *segment.CorruptError {
	t.Helper()
	damage, ok := errors.AsType[*segment.CorruptError](err)
	if !ok || !errors.Is(err, segment.ErrCorrupt) || !strings.HasPrefix(err.Error(), damage.Path) || damage.Offset < 0 || damage.Offset > int64(size) {
		t.Fatalf("not damage with an address: %v", err)
	}
	return damage
}

// eachByte visits every offset of a file or, in a short run, some of them.
func eachByte(file []byte, visit func(offset int, extent segment.Extent)) {
	step := 1
	if testing.Short() {
		step = 7
	}
	for _, extent := range must(segtest.Open(file)).Layout() {
		for offset := int(extent.Offset); offset < int(extent.Offset+extent.Length); offset += step {
			visit(offset, extent)
		}
	}
}

// affected returns the column that a byte has a say in. Every section here is of one page.
func affected(seg *segment.Segment, offset int, extent segment.Extent) string {
	if extent.Section == "checksums" {
		return seg.Layout()[1+(offset-int(extent.Offset))/4].Column
	}
	return extent.Column
}

func TestEveryFlippedByteIsFound(t *testing.T) {
	file := smallFile(t)
	sound := must(segtest.Open(file))
	eachByte(file, func(offset int, extent segment.Extent) {
		flipped := slices.Clone(file)
		flipped[offset] ^= 1 << (offset % 8)
		seg, err := segtest.Open(flipped)
		name := affected(sound, offset, extent)
		if name == "" {
			_ = addressOf(t, err, len(file))
			return
		}
		if err != nil {
			t.Fatalf("offset %d: Open read more than the footer: %v", offset, err)
		}
		want := segtest.Ask(sound, name)
		for i, got := range segtest.Ask(seg, name) {
			if got.Err == nil && !bytes.Equal(got.Bytes, want[i].Bytes) || got.Err != nil && addressOf(t, got.Err, len(file)).Column != name {
				t.Fatalf("offset %d, column %q: question %d has a wrong answer, or %v", offset, name, i, got.Err)
			}
		}
		if offset%8 != 0 {
			return // verifying every column each time is slow
		}
		faults := seg.Verify(nil)
		if last := len(faults) - 1; extent.Column != "" && last != 0 || last < 0 || addressOf(t, faults[last], len(file)).Column != name {
			t.Fatalf("offset %d, column %q: Verify gave %v", offset, name, faults)
		}
	})
}

func TestEveryCutIsFound(t *testing.T) {
	file := smallFile(t)
	for size := range file {
		_, err := segtest.Open(file[:size])
		_ = addressOf(t, err, size)
	}
}

func TestChangesUnderValidChecksumsNeverPanic(t *testing.T) {
	batch, meta := segtest.Sample(0, 16)
	for i, name := range batch.Names {
		file := segtest.Write(t, one(name, batch.Vectors[i]), meta)
		eachByte(file, func(offset int, _ segment.Extent) {
			for _, change := range []byte{1, 0x80} {
				changed := slices.Clone(file)
				changed[offset] ^= change
				segtest.Reseal(changed)
				if err := segtest.Probe(changed); err != nil {
					t.Fatalf("column %q, offset %d: %v", name, offset, err)
				}
			}
		})
	}
}

func TestScatteredRowsVerifyOnlyTheirOwnEntries(t *testing.T) {
	batch, meta := segtest.Sample(0, 6000)
	file := segtest.Write(t, one("hashes", batch.Column("hashes")), meta)
	sound := must(segtest.Open(file))
	starts := must(sound.Column("hashes").NewCursor().Read(column.Selection{To: 6000})).Entries
	row := 3000
	for starts.Starts[row] == starts.Ends[row] {
		row++
	}
	entries := sound.Layout()[3]
	file[entries.Offset+8*int64(starts.Starts[row])]++
	cursor := must(segtest.Open(file)).Column("hashes").NewCursor()
	if _, err := cursor.Read(column.Selection{To: 6000, Picked: []uint32{0, 5999}}); err != nil {
		t.Errorf("rows far from the damage: %v", err)
	}
	for _, sel := range []column.Selection{{To: 6000, Picked: []uint32{0, uint32(row), 5999}}, {From: row, To: row + 1}} {
		_, err := cursor.Read(sel)
		if damage := addressOf(t, err, len(file)); damage.Offset != entries.Offset+8*int64(starts.Starts[row])&^4095 {
			t.Errorf("got %v", err)
		}
	}
}

func TestVerifyFindsFaultsOfMeaning(t *testing.T) {
	rows := one(column.TimeName, column.Times(10, 20, 30)).Add("s", column.Strings("a", "b", "c")).Add("d", column.Doubles(1.0/3, 0.9, 0.7))
	indexed := segment.Meta{Dimensions: []string{"s"}}
	for _, test := range []struct {
		meta            segment.Meta
		column, section string
		offset          int64
		flip            byte
		want            string
	}{
		{indexed, "s", "dictionary", 13, 'b' ^ 'a', "value 1 is not above"},
		{indexed, "s", "bitmaps", 1, 1, "does not hold the rows"},
		{segment.Meta{}, "s", "codes", 24, 1 << 2, "no row holds value 1"},
		{indexed, "s", "codes", 24, 3, "above its block's maximum"},
		{indexed, "d", "values", 24 + 7, 0x40, "not what its block's bounds allow"},
		{indexed, "d", "values", 23, 2, "not what its block's bounds allow"},
		{indexed, column.TimeName, "values", 24, 1, "the times span"},
		{indexed, "", "footer", 36, 1, "whether the times are in order"},
		{segment.Meta{Partition: query.Interval{Start: 11, End: 40}}, "", "footer", 0, 0, "outside the partition"},
		{segment.Meta{SortedBy: []string{"absent", "d"}}, "", "footer", 0, 0, "row 2 should come before row 1"},
	} {
		file := segtest.Write(t, rows, test.meta)
		for _, extent := range must(segtest.Open(file)).Layout() {
			if extent.Column == test.column && extent.Section == test.section {
				file[extent.Offset+test.offset] ^= test.flip
			}
		}
		segtest.Reseal(file)
		if err := errors.Join(must(segtest.Open(file)).Verify(nil)...); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestVerifyListsEveryBadPageAndBadSketch(t *testing.T) {
	batch, meta := segtest.Sample(0, 9000)
	file := segtest.Write(t, one("long", batch.Column("long")).Add("hashes", batch.Column("hashes")), meta)
	file[16]++
	file[16+2*4096]++
	faults := must(segtest.Open(file)).Verify(func(v *column.Vector) error {
		if v.Len < 8192 {
			return &column.RowError{Row: 8, Err: errors.New("unsorted")}
		}
		return nil
	})
	want := []string{`"long", values at offset 16: `, `"long", values at offset 8208: `, "row 8200: unsorted"}
	if !slices.EqualFunc(faults, want, func(err error, want string) bool { return strings.Contains(err.Error(), want) }) {
		t.Errorf("got %v", faults)
	}
}
