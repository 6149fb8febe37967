package reader

import (
	"errors"
	"sort"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/segment"
)

// trimByLeading cuts a piece down to the rows that can pass a filter's tests of the column that its
// segment is first sorted by, so that one tenant's query does not pay for the others' rows. It leaves
// at least one row, and the filter must still be applied.
func trimByLeading(pc piece, f *filter) (piece, error) {
	sortedBy := pc.seg.Meta().SortedBy
	if f == nil || len(sortedBy) == 0 || sortedBy[0] == column.TimeName {
		return pc, nil
	}
	for _, child := range f.all {
		var err error
		if pc, err = trimByLeading(pc, child); err != nil {
			return pc, err
		}
	}
	l := f.leaf
	if l == nil || l.negated || l.column != sortedBy[0] {
		return pc, nil
	}
	stored, err := l.scope.storedColumn(pc.seg, l.column)
	if stored == nil || stored.HasLists() {
		return pc, err
	}
	low, high, ok, err := passingRange(l, stored)
	if !ok {
		return pc, err
	}
	search := func(reached func(segment.Bounds) bool) int {
		return pc.from + sort.Search(pc.to-pc.from, func(i int) bool {
			bounds, failure := stored.Bounds(pc.from+i, pc.from+i+1)
			err = errors.Join(err, failure)
			return reached(bounds)
		})
	}
	pc.from = min(search(func(b segment.Bounds) bool { return b.Max >= low }), pc.to-1)
	pc.to = max(search(func(b segment.Bounds) bool { return b.Min > high }), pc.from+1)
	return pc, err
}

// passingRange returns limits, in the terms of Column.Bounds, on the values that pass a leaf.
func passingRange(l *leaf, stored *segment.Column) (low, high int64, ok bool, err error) {
	if l.kind == column.String {
		var t truths
		if ok, err = t.search(l, stored); len(t.holds) == 0 {
			return 0, -1, ok, err
		}
		return int64(t.holds[0].from), int64(t.holds[len(t.holds)-1].to) - 1, ok, err
	}
	test, ok := comparisonOf(l.test)
	if !ok || !l.kind.Integral() || stored.HasNulls() {
		return 0, 0, false, nil
	}
	low, high, ok = test.integers()
	return low, high, ok, nil
}
