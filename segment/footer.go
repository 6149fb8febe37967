package segment

import (
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// footer is a file's directory.
type footer struct {
	identity    uint64
	checksumsAt uint64
	rows        int
	span        query.Interval
	timeSorted  bool
	meta        Meta
	columns     []columnEntry
}

type columnEntry struct {
	name string
	typ  column.Type
	// hasNulls says that some value is null or some list is empty.
	hasNulls bool
	// values counts the items of all lists, or the entries of all sketches, or else the rows.
	values   int
	sections []sectionEntry
}

type sectionEntry struct {
	role           role
	items          int
	offset, length uint64
}

// role says what a section holds, and so how it is encoded. Files record these numbers.
type role uint8

const (
	roleIntegers role = iota
	roleReals
	roleCodes
	roleNulls
	roleOffsets
	roleStamps
	roleRunValues
	roleRunEnds
	roleDictionary
	roleCompressedDictionary
	roleBitmapOffsets
	roleBitmaps
	roleGates
	roleEntries
	roleHashDictionary
	roleRanks
	roleShortlistRows
	roleShortlistGates
	roleShortlistEntries
	roleShortlistReals
	roleUnlistedRows
)

var roles = [...]struct{ name, encoding string }{
	roleIntegers:             {"values", "packed integers"},
	roleReals:                {"values", "reals"},
	roleCodes:                {"codes", "packed integers"},
	roleNulls:                {"nulls", "bits"},
	roleOffsets:              {"offsets", "packed integers"},
	roleStamps:               {"stamps", "packed integers"},
	roleRunValues:            {"run values", "packed integers"},
	roleRunEnds:              {"run ends", "packed integers"},
	roleDictionary:           {"dictionary", "plain strings"},
	roleCompressedDictionary: {"dictionary", "compressed strings"},
	roleBitmapOffsets:        {"bitmap offsets", "packed integers"},
	roleBitmaps:              {"bitmaps", "roaring"},
	roleGates:                {"gates", "plain"},
	roleEntries:              {"entries", "plain"},
	roleHashDictionary:       {"dictionary", "sorted hashes"},
	roleRanks:                {"entries", "ranks"},
	roleShortlistRows:        {"shortlist rows", "packed integers"},
	roleShortlistGates:       {"shortlist gates", "plain"},
	roleShortlistEntries:     {"shortlist entries", "plain"},
	roleShortlistReals:       {"shortlist values", "reals"},
	roleUnlistedRows:         {"unlisted rows", "packed integers"},
}

// code writes or reads the footer. Having one list of fields keeps the two directions alike.
func (f *footer) code(c *coder) {
	c.u64(&f.identity)
	c.u64(&f.checksumsAt)
	c.count(&f.rows)
	c.interval(&f.span)
	c.flag(&f.timeSorted)
	f.meta.code(c)
	codeList(c, &f.columns, func(e *columnEntry) { e.code(c) })
}

func (m *Meta) code(c *coder) {
	c.text(&m.Rollup.Period)
	c.text(&m.Rollup.Zone)
	c.i64(&m.Rollup.Origin)
	c.flag(&m.Rollup.HasOrigin)
	c.flag(&m.RolledUp)
	c.interval(&m.Partition)
	codeList(c, &m.SortedBy, c.text)
	codeList(c, &m.Dimensions, c.text)

	metrics := slices.Sorted(maps.Keys(m.Aggregators))
	codeList(c, &metrics, func(metric *string) {
		c.text(metric)
		aggregator := m.Aggregators[*metric]
		if c.text(&aggregator); c.reading {
			if m.Aggregators == nil {
				m.Aggregators = map[string]string{}
			}
			m.Aggregators[*metric] = aggregator
		}
	})
}

func (e *columnEntry) code(c *coder) {
	c.text(&e.name)
	c.below((*uint8)(&e.typ.Kind), int(column.Mixed))
	c.flag(&e.typ.Stamped)
	if s := &e.typ.Sketch; e.typ.Kind == column.Sketch {
		c.text(&s.Family)
		c.count(&s.Size)
		c.count(&s.EntryBytes)
		c.count(&s.Width)
		c.text(&s.Format)
		c.text((*string)(&s.Hashing))
		c.below((*uint8)(&s.Spellings), 256)
	}
	c.flag(&e.hasNulls)
	c.count(&e.values)
	codeList(c, &e.sections, func(s *sectionEntry) {
		c.below((*uint8)(&s.role), len(roles))
		c.count(&s.items)
		c.u64(&s.offset)
		c.u64(&s.length)
	})
}
