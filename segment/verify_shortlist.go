package segment

import (
	"bytes"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
)

// checkShortlist makes the list again from the column's rows, and compares the two.
func (c *Column) checkShortlist() error {
	var want shortlisted
	t, list := c.typ.Sketch, c.shortlist
	err := c.eachBatch(func(firstRow int, v *column.Vector) error {
		return want.add(&v.Entries, t, firstRow)
	})
	n := list.rows.Len()
	if err != nil {
		return err
	} else if n != len(want.rows) {
		return list.rows.Damage(0, "the shortlist has %d entries, but the rows have %d for it", n, len(want.rows))
	}
	rows, reals := make([]uint32, n), make([]float64, n*t.Width)
	if err := list.rows.Read(rows, column.Selection{To: n}); err != nil {
		return err
	}
	unlisted, err := list.Unlisted(nil, 0, c.segment.Rows())
	if err != nil {
		return err
	}
	if list.reals != nil {
		var reader codec.RealsReader
		reader.Reset(list.reals)
		if err := reader.ReadReals(reals, column.Selection{To: len(reals)}); err != nil {
			return err
		}
	}
	for _, section := range []struct {
		role  role
		agree bool
	}{
		{roleShortlistRows, slices.Equal(rows, want.rows)},
		{roleUnlistedRows, slices.Equal(unlisted, want.unlisted)},
		{roleShortlistGates, bytes.HasPrefix(list.gates.Unchecked(), want.gates)},
		{roleShortlistEntries, bytes.HasPrefix(list.entries.Unchecked(), want.entryBytes())},
		{roleShortlistReals, bytes.Equal(codec.Cast[byte](reals), codec.Cast[byte](want.reals))},
	} {
		if !section.agree {
			return c.damage([]role{section.role, roleShortlistRows}, "the shortlist differs from the rows' own entries")
		}
	}
	return nil
}
