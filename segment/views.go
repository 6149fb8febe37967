package segment

import (
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/index"
	"github.com/ogham/ogham/internal/kernel"
)

// maxWidth is the most reals that a sketch's entry can carry.
const maxWidth = 1 << 12

// mapSections gives each section its leading share of the checksums, and returns the rest.
func (c *Column) mapSections(checksums []byte) []byte {
	for _, e := range c.sections {
		blame := func(offset int, reason string) error {
			return &CorruptError{c.segment.path, c.name, roles[e.role].name, int64(e.offset) + int64(offset), reason}
		}
		share := 4 * codec.Pages(int(e.length))
		c.stored = append(c.stored, codec.NewSection(c.segment.data[e.offset:e.offset+e.length], checksums[:share], blame))
		checksums = checksums[share:]
	}
	return checksums
}

// viewer makes a column's views from its sections, and keeps the first error.
type viewer struct {
	*Column
	taken int
	err   error
}

func (v *viewer) keep(err error) {
	if v.err == nil {
		v.err = err
	}
}

func (v *viewer) require(holds bool, complaint string) {
	if !holds {
		v.keep(v.misdescribed("%s", complaint))
	}
}

func (c *Column) find(r role) int {
	return slices.IndexFunc(c.sections, func(e sectionEntry) bool { return e.role == r })
}

func (v *viewer) has(r role) bool { return v.find(r) >= 0 }

// items returns the count that the footer gives for a section, or 0.
func (v *viewer) items(r role) int {
	if i := v.find(r); i >= 0 {
		return v.sections[i].items
	}
	return 0
}

// take returns the section that has a role and so many items. Failing that, it returns an empty one.
func (v *viewer) take(r role, items int) *codec.Section {
	i := v.find(r)
	if i < 0 || v.sections[i].items != items {
		v.keep(v.misdescribed("there should be %d %s", items, roles[r].name))
		return codec.NewSection(nil, nil, func(int, string) error { return v.err })
	}
	v.taken++
	return v.stored[i]
}

func takeInts[T kernel.Integer](v *viewer, r role, n int, low, high T) *codec.Ints[T] {
	ints, err := codec.ViewInts(v.take(r, n), n, low, high)
	v.keep(err)
	return ints
}

func (v *viewer) takeReals(r role, n int) *codec.Reals {
	reals, err := codec.ViewReals(v.take(r, n), n)
	v.keep(err)
	return reals
}

func (v *viewer) takePlain(r role, n, size int) *codec.Section {
	section := v.take(r, n)
	v.keep(section.Holds(n, size))
	return section
}

// openViews checks that the column has just the sections that its type calls for.
func (c *Column) openViews() error {
	v, rows := &viewer{Column: c}, c.segment.Rows()
	if c.typ.Kind == column.Sketch || v.has(roleOffsets) {
		c.offsets = takeInts(v, roleOffsets, rows+1, 0, uint32(c.values))
	} else {
		v.require(c.values == rows, "it has no lists, yet not one value for each row")
	}
	if c.typ.Stamped {
		c.stamps = takeInts[int64](v, roleStamps, rows, math.MinInt64, math.MaxInt64)
	}
	switch {
	case c.name == column.TimeName:
		v.openTime()
	case c.typ.Kind == column.Sketch:
		v.openSketches()
	case c.typ.Kind == column.String:
		v.openStrings()
	default:
		v.openNumbers()
	}
	v.require(v.taken == len(c.sections), "it has a section that its type has no use for")
	return v.err
}

func (v *viewer) openTime() {
	span := v.segment.Span()
	v.require(v.typ == column.Type{Kind: column.Time} && !v.hasNulls && v.offsets == nil, "it does not hold one time for each row")
	if !v.has(roleRunEnds) {
		v.integers = takeInts(v, roleIntegers, v.values, span.Start, span.End-1)
		return
	}
	n := v.items(roleRunEnds)
	v.runs = &codec.Runs{
		Values: takeInts(v, roleRunValues, n, span.Start, span.End-1),
		Ends:   takeInts(v, roleRunEnds, n, 1, uint32(v.values)),
	}
}

func (v *viewer) openNumbers() {
	switch kind := v.typ.Kind; {
	case kind.Real():
		v.reals = v.takeReals(roleReals, v.values)
	case kind == column.Bool:
		v.integers = takeInts[int64](v, roleIntegers, v.values, 0, 1)
	default:
		v.integers = takeInts[int64](v, roleIntegers, v.values, math.MinInt64, math.MaxInt64)
	}
	if v.has(roleNulls) {
		var err error
		v.nulls, err = codec.ViewBits(v.take(roleNulls, v.values), v.values)
		v.keep(err)
		v.require(v.hasNulls, "it has a bitmap of nulls, yet claims to have none")
	}
}

func (v *viewer) openStrings() {
	r, view := roleDictionary, codec.ViewPlainStrings
	if v.has(roleCompressedDictionary) {
		r, view = roleCompressedDictionary, codec.ViewCompressedStrings
	}
	var err error
	v.distinct = v.items(r)
	v.dictionary, err = view(v.take(r, v.distinct), v.distinct)
	v.keep(err)
	v.require(v.distinct > 0 || v.values == 0 && !v.hasNulls, "its dictionary is empty")
	v.codes = takeInts(v, roleCodes, v.values, 0, uint32(max(v.distinct-1, 0)))
	if v.has(roleBitmaps) {
		v.index, err = index.View(v.take(roleBitmapOffsets, v.distinct+1), v.take(roleBitmaps, v.distinct), v.distinct, v.segment.Rows())
		v.keep(err)
	}
}

func (v *viewer) openSketches() {
	t := v.typ.Sketch
	if !storable(t, int64(v.values)) || v.hasNulls {
		v.keep(v.misdescribed("no sketch column has nulls, or %d entries of %d bytes and %d reals", v.values, t.EntryBytes, t.Width))
		return
	}
	if v.has(roleGates) {
		v.gates = v.takePlain(roleGates, v.segment.Rows(), 1)
	}
	if t.EntryBytes == 8 && v.has(roleRanks) {
		v.openRanked()
	} else if t.EntryBytes > 0 {
		v.entries, v.entryBits = v.takePlain(roleEntries, v.values, t.EntryBytes), 8*t.EntryBytes
	}
	if t.Width > 0 {
		v.reals = v.takeReals(roleReals, v.values*t.Width)
	}
	if v.gates != nil && t.EntryBytes > 0 && v.has(roleShortlistRows) {
		v.openShortlist()
	}
}

func (v *viewer) openShortlist() {
	t, n, lastRow := v.typ.Sketch, min(v.items(roleShortlistRows), v.values), uint32(max(v.segment.Rows()-1, 0))
	v.shortlist = &Shortlist{
		column:  v.Column,
		rows:    takeInts(v, roleShortlistRows, n, 0, lastRow),
		gates:   v.takePlain(roleShortlistGates, n, 1),
		entries: v.takePlain(roleShortlistEntries, n, t.EntryBytes),
	}
	if t.Width > 0 {
		v.shortlist.reals = v.takeReals(roleShortlistReals, n*t.Width)
	}
	if v.has(roleUnlistedRows) {
		v.shortlist.unlisted = takeInts(v, roleUnlistedRows, v.items(roleUnlistedRows), 0, lastRow)
	}
}

func (v *viewer) openRanked() {
	var err error
	distinct := v.items(roleHashDictionary)
	v.entries = v.take(roleRanks, v.values)
	v.ranked, err = codec.ViewRanked(v.entries, v.take(roleHashDictionary, distinct), v.values, distinct)
	v.keep(err)
	_, width := v.ranked.Ranks()
	v.entryBits = int(width)
}

// storable reports whether a column can hold so many entries of a type.
func storable(t column.SketchType, entries int64) bool {
	if t.EntryBytes == 0 && t.Width == 0 {
		return entries == 0
	}
	return (t.EntryBytes == 0 || t.EntryBytes == 4 || t.EntryBytes == 8) &&
		t.Width >= 0 && t.Width <= maxWidth && entries <= maxCount/int64(max(t.Width, 1))
}
