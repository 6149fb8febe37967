package segtest

import (
	"math/rand/v2"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/gate"
	"github.com/ogham/ogham/segment"
)

// Shortlisted returns columns with just enough entries for shortlists: hashes, coupons and tuples.
// A row starts with up to two rare entries. The rest are one common entry, which keeps the hashes' files small.
func Shortlisted(seed uint64) *column.Batch {
	const rows, each = 64, 256
	random, batch := rand.New(rand.NewPCG(seed, 0)), new(column.Batch)
	for _, t := range []column.SketchType{{Family: "hashes", EntryBytes: 8}, {Family: "coupons", EntryBytes: 4}, {Family: "tuples", EntryBytes: 8, Width: 2}} {
		e, offsets, reals := column.Entries{}, []uint32{0}, make(column.RealSlice, rows*each*t.Width)
		for row := range rows {
			rare := random.IntN(3)
			for i := range each {
				hash, coupon := uint64(1<<62), uint32(1<<26)
				if i < rare {
					hash, coupon = random.Uint64N(1<<57)+uint64(i)<<58, uint32(9-4*i)<<26|random.Uint32N(1<<26)
				}
				e.Hashes, e.Coupons = append(e.Hashes, hash), append(e.Coupons, coupon)
			}
			own := gate.OfHash(e.Hashes[row*each])
			if t.EntryBytes == 4 {
				own = gate.OfCoupon(e.Coupons[row*each]) * byte(min(row%9, 1))
			} else if t.Width > 0 {
				reals[row*each*t.Width+1] = float64(row)
			}
			e.Gates, offsets = append(e.Gates, own), append(offsets, uint32(len(e.Hashes)))
		}
		e.Reals = reals
		e.SetOffsets(offsets)
		batch.Add(t.Family, &column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: t}, Len: rows, Entries: e})
	}
	return batch
}

// readShortlist returns bytes that stand for all that a shortlist says of a range of rows.
func readShortlist(list *segment.Shortlist, from, to int) ([]byte, error) {
	first, end, err := list.Between(from, to)
	if err != nil {
		return nil, err
	}
	places := column.Selection{From: first, To: end}
	rows, err := list.Rows(nil, places, from, to)
	if err != nil {
		return nil, err
	}
	unlisted, err := list.Unlisted(nil, from, to)
	if err != nil {
		return nil, err
	}
	gates, err := list.Gates(first, end)
	if err != nil {
		return nil, err
	}
	answer := append(codec.Cast[byte](append(rows, unlisted...)), gates...)
	v, err := new(segment.ShortlistCursor).Read(list, places)
	for row := 0; err == nil && row < v.Len; row++ {
		answer, err = AppendRow(answer, v, row)
	}
	return answer, err
}
