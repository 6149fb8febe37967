package segment

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/query"
)

// verifyRows is the number of rows that Verify reads at a time.
const verifyRows = 8 * codec.BlockValues

// Verify reads the whole file, under its own Guard, and lists its faults: every page whose checksum
// is wrong and, for each column that has no such page, the first breach of each rule of the format.
//
// checkSketch, unless nil, is given each sketch column, some rows at a time. It reports a row that
// its family would never store as a *column.RowError.
func (s *Segment) Verify(checkSketch func(*column.Vector) error) []error {
	v := &verifier{Segment: s, checkSketch: checkSketch, unsound: map[string]bool{}}
	v.try(s.checkIdentity)
	for _, c := range s.columns {
		before := len(v.faults)
		if v.checkPages(c); len(v.faults) == before {
			v.checkMeaning(c)
		}
		v.unsound[c.name] = len(v.faults) > before
	}
	v.try(v.checkOrder)
	return v.faults
}

type verifier struct {
	*Segment
	checkSketch func(*column.Vector) error
	faults      []error
	unsound     map[string]bool
}

// try runs a check and keeps its fault, unless the check before met the same one.
func (v *verifier) try(check func() error) {
	if err := v.Guard(check); err != nil && (len(v.faults) == 0 || v.faults[len(v.faults)-1].Error() != err.Error()) {
		v.faults = append(v.faults, err)
	}
}

func (s *Segment) checkIdentity() error {
	if identify(s.data[s.footer.checksumsAt:s.footerAt], s.data[s.footerAt:s.trailerAt()]) != s.footer.identity {
		return s.damage(checksumsName, int(s.footer.checksumsAt), "they do not match the footer's digest of them")
	}
	return nil
}

// checkPages verifies afresh even the pages that have been read, as they may have changed since.
func (v *verifier) checkPages(c *Column) {
	for _, section := range c.stored {
		v.try(func() error {
			for page := range codec.Pages(section.Len()) {
				if err := section.CheckPage(page); err != nil {
					v.faults = append(v.faults, err)
				}
			}
			return nil
		})
	}
}

func (v *verifier) checkMeaning(c *Column) {
	before := len(v.faults)
	if c.typ.Kind == column.Sketch {
		v.try(func() error { return c.checkSketches(v.checkSketch) })
	} else {
		v.try(c.checkValues)
	}
	v.try(c.checkRowFacts)
	if c.shortlist != nil && len(v.faults) == before {
		v.try(c.checkShortlist)
	}
	if c.dictionary != nil {
		v.try(c.checkDictionary)
		v.try(c.checkCodes)
	}
	if c.name == column.TimeName {
		v.try(c.checkTimes)
	}
}

// eachBatch reads all of a column's rows.
func (c *Column) eachBatch(visit func(firstRow int, v *column.Vector) error) error {
	cursor := c.NewCursor()
	for from, rows := 0, c.segment.Rows(); from < rows; from += verifyRows {
		v, err := cursor.Read(column.Selection{From: from, To: min(from+verifyRows, rows)})
		if err == nil {
			err = visit(from, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// damage returns the error for a fault somewhere in the first of these sections that the column has.
func (c *Column) damage(among []role, format string, args ...any) error {
	for _, r := range among {
		if i := c.find(r); i >= 0 {
			return c.stored[i].Damage(0, format, args...)
		}
	}
	return c.misdescribed(format, args...)
}

var (
	valueRoles      = []role{roleEntries, roleRanks, roleIntegers, roleReals, roleCodes, roleRunValues}
	dictionaryRoles = []role{roleDictionary, roleCompressedDictionary}
)

func (c *Column) checkTimes() error {
	s := c.segment
	if c.runs != nil {
		if err := c.runs.Verify(s.Rows()); err != nil {
			return err
		}
	}
	var span query.Interval
	sorted, previous := true, query.AllTime.Start
	err := c.eachBatch(func(_ int, v *column.Vector) error {
		span = span.Hull(query.Interval{Start: slices.Min(v.Longs), End: slices.Max(v.Longs) + 1})
		sorted, previous = sorted && previous <= v.Longs[0] && slices.IsSorted(v.Longs), v.Longs[v.Len-1]
		return nil
	})
	switch partition := s.Meta().Partition; {
	case err != nil:
		return err
	case span != s.Span():
		return c.damage(valueRoles, "the times span %s, but the footer says %s", span, s.Span())
	case sorted != s.TimeSorted():
		return c.damage(valueRoles, "the footer is wrong about whether the times are in order")
	case !span.IsEmpty() && !partition.IsEmpty() && !partition.Covers(span):
		return c.damage(valueRoles, "the times span %s, outside the partition %s", span, partition)
	}
	return nil
}

func (c *Column) checkSketches(check func(*column.Vector) error) error {
	if c.ranked != nil {
		if err := c.ranked.Verify(); err != nil {
			return err
		}
	}
	return c.eachBatch(func(firstRow int, v *column.Vector) error {
		err := c.checkReals(&v.Entries)
		if err == nil && check != nil {
			err = check(v)
		}
		if err == nil || errors.Is(err, ErrCorrupt) {
			return err
		}
		inRow, ok := errors.AsType[*column.RowError](err)
		if !ok {
			return c.misdescribed("%v", err)
		}
		reason := fmt.Sprintf("row %d: %v", firstRow+inRow.Row, inRow.Err)
		if c.entries == nil {
			return c.damage(valueRoles, "%s", reason)
		}
		return c.entries.Damage(int(v.Entries.Starts[inRow.Row])*c.entryBits/8, "%s", reason)
	})
}

// checkReals decodes the reals of adjacent rows.
func (c *Column) checkReals(e *column.Entries) error {
	var reals [codec.BlockValues]float64
	width := c.typ.Sketch.Width
	for from, to := int(e.Starts[0])*width, int(e.Ends[len(e.Ends)-1])*width; from < to; from += len(reals) {
		if err := e.Reals.ReadReals(reals[:], column.Selection{From: from, To: min(from+len(reals), to)}); err != nil {
			return err
		}
	}
	return nil
}

// checkOrder compares each row with the one before, by the leading sort columns that are sound.
func (v *verifier) checkOrder() error {
	var cursors []*Cursor
	for _, name := range v.Meta().SortedBy {
		if v.unsound[name] {
			break
		}
		if c := v.Column(name); c != nil && !slices.ContainsFunc(cursors, func(other *Cursor) bool { return other.column == c }) {
			cursors = append(cursors, c.NewCursor())
		}
	}
	keys := make([]*column.Vector, len(cursors))
	for from := 0; from+1 < v.Rows() && len(keys) > 0; from += verifyRows {
		rows := column.Selection{From: from, To: min(from+verifyRows+1, v.Rows())}
		for i, cursor := range cursors {
			var err error
			if keys[i], err = cursor.Read(rows); err != nil {
				return err
			}
		}
		if row, key := firstDescent(keys); row >= 0 {
			return cursors[key].column.damage(valueRoles, "row %d should come before row %d", from+row, from+row-1)
		}
	}
	return nil
}

// firstDescent returns the first row that sorts below the one before, and the key that says so, or -1.
func firstDescent(keys []*column.Vector) (row, key int) {
	for row := 1; row < keys[0].Len; row++ {
		for key, v := range keys {
			if order := column.Compare(v, row-1, v, row); order > 0 {
				return row, key
			} else if order < 0 {
				break
			}
		}
	}
	return -1, -1
}
