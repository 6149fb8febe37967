package segments

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

const maxColumns = 10000

func (s *Segment) describe() error {
	for _, c := range s.smoosh.opened() {
		s.Bytes += c.size
	}
	if err := s.readIndex(); err != nil {
		return err
	}
	aggregators, err := s.readMetadata()
	if err != nil {
		return err
	}
	for i, listed := range s.Columns {
		c := s.openSource(listed.Name, s.room())
		if i == 0 && (c.err != nil || c.Type.Kind != column.Time) {
			c.file("").damaged("it does not hold longs")
			return c.err
		}
		if s.Rows, c.Dimension = c.rows, listed.Dimension; c.err == nil && i > 0 {
			c.chooseMetric(aggregators[c.Name])
		}
		if refusal, ok := errors.AsType[*UnsupportedError](c.err); ok {
			c.Column = Column{Name: c.Name, DruidType: c.DruidType, Dimension: c.Dimension, Unsupported: refusal.Columns[0].Unsupported}
		} else if c.err != nil {
			return c.err
		}
		c.Aggregator = aggregators[c.Name].Type
		s.Columns[i] = c.Column
	}
	s.shareBytes()
	return nil
}

// room returns the memory that one pass may give to dictionaries.
func (s *Segment) room() *int64 { return new(roomFor(cmp.Or(s.ZippedBytes, s.Bytes))) }

// readIndex sets the interval, and lists the columns. The last three parts came with later releases.
//
//	| columns | dimensions | start i64 | end i64 | size i32 | JSON | all columns | all dimensions |
//
// The first two lists leave out the columns that are all null. The last two name only those, and
// have a null in the place of each other.
func (s *Segment) readIndex() error {
	index := s.smoosh.file(&reading{path: s.Path}, "index.drd")
	columns, dimensions := index.names(nil), index.names(nil)
	s.Interval = query.Interval{Start: index.i64(be), End: index.i64(be)}.Intersect(query.AllTime)
	if s.Interval.IsEmpty() {
		index.damaged("the interval is empty")
	}
	if index.size() > 0 {
		index.cutSized(be)
	}
	if index.size() > 0 {
		columns, dimensions = index.names(columns), index.names(dimensions)
	}
	seen := map[string]bool{}
	for i, name := range slices.Concat([]string{column.TimeName}, dimensions, columns) {
		if !seen[name] {
			seen[name], s.Columns = true, append(s.Columns, Column{Name: name, Dimension: 0 < i && i <= len(dimensions)})
		}
	}
	return index.err
}

// names reads a list of names, in which each null stands for the next of others.
func (s *span) names(others []string) (names []string) {
	list := s.list()
	if list.ends.left > maxColumns {
		s.refuse("%d columns, where the limit is %d", list.ends.left, maxColumns)
	}
	for list.ends.left > 0 && s.err == nil {
		if name, null := list.next(); len(name) > 0 {
			names = append(names, string(name))
		} else if null && len(others) > 0 {
			names, others = append(names, others[0]), others[1:]
		} else {
			s.damaged("a column has no name")
		}
	}
	return append(names, others...)
}

// shareBytes gives each column the size of its own file, and of those that are named after it.
func (s *Segment) shareBytes() {
	byName := map[string]*Column{}
	for i := range s.Columns {
		byName[s.Columns[i].Name] = &s.Columns[i]
	}
	for name, p := range s.smoosh.files {
		if owner := cmp.Or(byName[name], byName[name[:max(strings.LastIndex(name, ".__"), 0)]]); owner != nil {
			owner.Bytes += p.end - p.start
		}
	}
}
