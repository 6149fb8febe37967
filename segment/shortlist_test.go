package segment_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/gate"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/segment"
)

// listedIn returns a row for each entry of v's rows that is in the rarest sixteenth, and the rows that those were in.
func listedIn(v *column.Vector, from, to int) (listed *column.Vector, rows, unlisted []uint32) {
	listed = &column.Vector{Type: v.Type, Entries: column.Entries{Hashes: v.Entries.Hashes, Coupons: v.Entries.Coupons, Reals: v.Entries.Reals}}
	e, coupons := &listed.Entries, v.Type.Sketch.EntryBytes == 4
	for row := uint32(from); int(row) < to; row++ {
		if coupons && v.Entries.Gates[row] == 0 {
			unlisted = append(unlisted, row)
			continue
		}
		for at := v.Entries.Starts[row]; at < v.Entries.Ends[row]; at++ {
			if coupons && e.Coupons[at]>>26 >= 5 || !coupons && e.Hashes[at]&^(1<<63) < 1<<59 {
				e.Starts, e.Ends, rows = append(e.Starts, at), append(e.Ends, at+1), append(rows, row)
			}
		}
	}
	listed.Len = len(rows)
	return listed, rows, unlisted
}

func TestAShortlistHoldsTheRarestSixteenth(t *testing.T) {
	random, batch := rand.New(rand.NewPCG(1, 2)), segtest.Shortlisted(1)
	batch.Column("hashes").Entries.Hashes[1] = 1<<63 | 1<<59 - 1 // the largest theta that belongs
	batch.Column("hashes").Entries.Hashes[0], batch.Column("hashes").Entries.Gates[0] = 1<<40, gate.OfHash(1<<40)
	batch.Column("hashes").Entries.Hashes[2] = 1 << 59
	seg := store(t, batch, segment.Meta{})
	if faults := seg.Verify(nil); faults != nil {
		t.Fatal(faults)
	}
	var cursor segment.ShortlistCursor
	for i, name := range batch.Names {
		limit := map[bool]byte{true: gate.OfCoupon(5 << 26), false: gate.OfHash(1<<59 - 1)}[name == "coupons"]
		list := seg.Column(name).Shortlist(limit)
		if list == nil || seg.Column(name).Shortlist(limit+1) != nil {
			t.Fatalf("%s: the shortlist does not end at the limit %d", name, limit)
		}
		for trial := range 200 {
			from := random.IntN(batch.Len) * min(trial, 1)
			to := from + random.IntN(batch.Len-from+1)
			want, wantRows, wantUnlisted := listedIn(batch.Vectors[i], from, to)
			first, end, err := list.Between(from, to)
			places := column.Selection{From: first, To: end}
			if err != nil || !slices.Equal(must(list.Rows(nil, places, from, to)), wantRows) || !slices.Equal(must(list.Unlisted(nil, from, to)), wantUnlisted) {
				t.Fatalf("%s, rows %d to %d: wrong rows, or %v", name, from, to, err)
			}
			some := picks(random, first, end, 0.5)
			for _, places := range []column.Selection{places, some} {
				got := must(cursor.Read(list, places))
				for row := range got.Len {
					entry := must(segtest.AppendRow(nil, want, places.At(row)-first))
					if !bytes.Equal(must(segtest.AppendRow(nil, got, row)), entry) {
						t.Fatalf("%s: place %d has the wrong entry", name, places.At(row))
					}
				}
				if name != "tuples" {
					checkJoined(t, new(column.Buffer).Gather(got, column.Sequence(nil, got.Len)), must(cursor.ReadJoined(list, places)))
				}
			}
		}
	}
}

// checkJoined checks that one joined row has the entries of some plain ones.
func checkJoined(t *testing.T, plain, joined *column.Vector) {
	t.Helper()
	want, e := must(plain.Clone()).Entries, joined.Entries
	from, to := e.Starts[0], e.Ends[0]
	if !e.Joined || e.Hashes != nil && !slices.Equal(e.Hashes[from:to], want.Hashes) || e.Coupons != nil && !slices.Equal(e.Coupons[from:to], want.Coupons) {
		t.Fatalf("%d rows of %s were joined wrongly", plain.Len, plain.Type)
	}
}

func TestJoinedRowsEqualTheirParts(t *testing.T) {
	batch, meta := segtest.Sample(0, 3000)
	seg, random := store(t, batch, meta), rand.New(rand.NewPCG(1, 2))
	for name, joinable := range map[string]bool{"hashes": true, "coupons": true, "tuples": false, "samples": false, "recurring": false} {
		stored := seg.Column(name)
		for range 50 {
			from := random.IntN(batch.Len)
			to := from + random.IntN(batch.Len-from+1)
			joined, err := stored.NewCursor().ReadJoined([]uint32{uint32(from), uint32(to)})
			if stored.Joinable() != joinable || (err == nil) != joinable {
				t.Fatalf("%s: joinable is %t, and joining gave %v", name, stored.Joinable(), err)
			} else if !joinable {
				break
			}
			checkJoined(t, must(stored.NewCursor().Read(column.Selection{From: from, To: to})), joined)
			if got, want := must(stored.EntriesIn(from, to)), int(joined.Entries.Ends[0]-joined.Entries.Starts[0]); got != want {
				t.Fatalf("%s: rows %d to %d have %d entries, not %d", name, from, to, want, got)
			}
		}
	}
}

func TestAListThatWouldBeLongIsLeftOut(t *testing.T) {
	v := segtest.Shortlisted(1).Column("hashes")
	for i := range v.Entries.Hashes {
		v.Entries.Hashes[i] = 1<<58 + uint64(i)
	}
	clear(v.Entries.Gates)
	if store(t, one("samples", v), segment.Meta{}).Column("samples").Shortlist(0) != nil {
		t.Error("every entry was copied")
	}
}

func TestDamageToAShortlistIsFound(t *testing.T) {
	batch := segtest.Shortlisted(2)
	for i, name := range batch.Names {
		file, changes := segtest.Write(t, one(name, batch.Vectors[i]), segment.Meta{}), 0
		want := segtest.Ask(must(segtest.Open(file)), name)
		for _, extent := range must(segtest.Open(file)).Layout() {
			if !strings.Contains(extent.Section, "list") {
				continue
			}
			for offset := extent.Offset; offset < extent.Offset+extent.Length; offset += 1 + min(offset-extent.Offset, 32)/32*36 {
				changed := slices.Clone(file)
				changed[offset] ^= 1 << (offset % 8)
				asked := segtest.Ask(must(segtest.Open(changed)), name)
				if last := asked[len(asked)-1]; !errors.Is(last.Err, segment.ErrCorrupt) {
					t.Fatalf("%s, offset %d of %s: reading gave %v", name, offset, extent.Section, last.Err)
				}
				segtest.Reseal(changed)
				seg := must(segtest.Open(changed))
				same := slices.EqualFunc(segtest.Ask(seg, name), want, func(a, b segtest.Answer) bool { return a.Err == nil && bytes.Equal(a.Bytes, b.Bytes) })
				if err := segtest.Probe(changed); err != nil || !same && seg.Verify(nil) == nil {
					t.Fatalf("%s, offset %d of %s: Verify missed a change under valid checksums: %v", name, offset, extent.Section, err)
				} else if !same {
					changes++
				}
			}
		}
		if changes < 20 {
			t.Errorf("%s: only %d changes altered an answer", name, changes)
		}
	}
}
