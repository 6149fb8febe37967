package fuzz

import (
	"bytes"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/segment"
)

// FuzzSegment checks that any file is answered or refused as damage, and that Verify finds whatever
// a read does. Checksums are repaired, so that mutations reach the decoders.
func FuzzSegment(f *testing.F) {
	for seed, rows := range []int{48, 5} {
		batch, meta := segtest.Sample(uint64(seed), rows)
		for i, name := range batch.Names {
			f.Add(segtest.Write(f, new(column.Batch).Add(name, batch.Vectors[i]), meta))
		}
	}
	listed := segtest.Shortlisted(0)
	for i, name := range listed.Names {
		f.Add(segtest.Write(f, new(column.Batch).Add(name, listed.Vectors[i]), segment.Meta{}))
	}
	batch, meta := segtest.Sample(0, 2)
	f.Add(segtest.Write(f, batch, meta))
	long := string(bytes.Repeat([]byte("ab"), 15000))
	f.Add(segtest.Write(f, new(column.Batch).Add("rare", column.Strings("a"+long, "b"+long, "c"+long)), meta))

	f.Fuzz(func(t *testing.T, file []byte) {
		file = bytes.Clone(file)
		segtest.Reseal(file)
		if err := segtest.Probe(file); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzSegmentRoundTrip checks that rows of every type come back bit for bit, from any range.
func FuzzSegmentRoundTrip(f *testing.F) {
	f.Add(uint64(0), uint16(0), uint16(0))
	f.Add(uint64(1), uint16(1025), uint16(1023))
	f.Fuzz(func(t *testing.T, seed uint64, count, start uint16) {
		rows := int(count % 3200)
		batch, meta := segtest.Sample(seed, rows)
		seg, err := segtest.Open(segtest.Write(t, batch, meta))
		if err != nil {
			t.Fatal(err)
		}
		defer seg.Release()
		if faults := seg.Verify(nil); faults != nil {
			t.Fatal(faults)
		}
		sel := column.Selection{From: int(start) % (rows + 1), To: rows}
		for i, name := range batch.Names {
			got, err := seg.Column(name).NewCursor().Read(sel)
			if err != nil || !bytes.Equal(segmentRows(t, got, 0), segmentRows(t, batch.Vectors[i], sel.From)) {
				t.Fatalf("column %q did not come back: %v", name, err)
			}
		}
	})
}

// segmentRows returns bytes that stand for a vector's rows from the given one.
func segmentRows(t *testing.T, v *column.Vector, from int) (rows []byte) {
	for row := from; row < v.Len; row++ {
		var err error
		if rows, err = segtest.AppendRow(rows, v, row); err != nil {
			t.Fatal(err)
		}
	}
	return rows
}
