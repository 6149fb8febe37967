// Package manifest keeps the list of a store's tables and live segments, and replaces it durably.
//
// The file, little-endian:
//
//	0          8             12               16               24                28
//	| OGHAMMAN | version u32 | body crc32c u32 | generation u64 | body length u32 | header crc32c u32 | body
//
// The header's checksum covers the 28 bytes before it, and keeps its place in every version, so a
// newer file can be told from a damaged one. The body is a line of JSON that describes the tables,
// and then a record for each of their segments, in order:
//
//	0    12           16             24                     40               56          64         72           80          88
//	| ID | layout u32 | checksum u64 | partition start, end | span start, end | until i64 | rows i64 | events i64 | bytes i64 |
//
// The layout is a position in the table's list of them, and its top bit is Segment.Full. A prepared
// transaction and a partial result have the same frame, under other magic numbers.
package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/writer"
)

// Manifest is one state of a store. Once published it is immutable, and shares memory with the next.
type Manifest struct {
	// Generation counts the commits. At 0 there is no store yet.
	Generation uint64
	Tables     map[string]*Table
	// Jobs has a digest of what each job committed, by its ID, for as long as it could do so again.
	Jobs map[string]string

	header header // of the file that it was read from or written to
}

// Table is a table's definition and what it holds.
type Table struct {
	Name string
	// Schema has every column, and is what a transaction uses unless it brings its own.
	Schema writer.Schema
	// Columns starts with the time column, and has the rest in order of arrival.
	Columns []column.Field
	// Segments is in order of time, and then of arrival.
	Segments    []Segment
	Checkpoints map[string]string
	Contents    []Content
}

// Segment describes one file.
type Segment struct {
	ID        string
	Partition query.Interval
	// Span runs from the first stored time to just past the last.
	Span query.Interval
	// Until is the end of the last rollup bucket, so no event came at or after it.
	Until    int64
	Rows     int64
	Events   int64
	Bytes    int64
	Checksum uint64
	// Full says that its writer met a limit of size, and began another segment of the same partition.
	Full   bool
	Layout *Layout
}

// Reach is the time that the segment's events can have come from.
func (s Segment) Reach() query.Interval { return query.Interval{Start: s.Span.Start, End: s.Until} }

// Layout is how the segments of one transaction were written.
type Layout struct {
	Partition query.Granularity `json:"partition"`
	Rollup    query.Granularity `json:"rollup"`
	KeepRows  bool              `json:"keepRows,omitzero"`
	// Columns names the dimensions and metrics.
	Columns []string `json:"columns"`
}

// Content records that some input is in a table.
type Content struct {
	Name   string `json:"name"`
	Digest []byte `json:"digest"`
	// Intervals is the time for which it has not been replaced or dropped.
	Intervals []query.Interval `json:"intervals"`
}

// Next returns the generation after m, to edit. Its tables and jobs are m's until they are replaced.
func (m *Manifest) Next() *Manifest {
	next := &Manifest{Generation: m.Generation + 1, Tables: map[string]*Table{}, Jobs: m.Jobs}
	maps.Copy(next.Tables, m.Tables)
	return next
}

// Edit replaces a table by a copy whose lists can be changed, and returns it. A missing table gives nil.
func (m *Manifest) Edit(name string) *Table {
	if m.Tables[name] == nil {
		return nil
	}
	t := *m.Tables[name]
	t.Columns, t.Segments, t.Contents = slices.Clone(t.Columns), slices.Clone(t.Segments), slices.Clone(t.Contents)
	t.Checkpoints = maps.Clone(t.Checkpoints)
	m.Tables[name] = &t
	return &t
}

// Segments returns the segments of every table, by ID.
func (m *Manifest) Segments() map[string]Segment {
	all := make(map[string]Segment, m.count())
	for _, t := range m.Tables {
		for _, s := range t.Segments {
			all[s.ID] = s
		}
	}
	return all
}

// IDs returns the set of the segments' IDs.
func (m *Manifest) IDs() map[string]bool {
	ids := make(map[string]bool, m.count())
	for _, t := range m.Tables {
		for i := range t.Segments {
			ids[t.Segments[i].ID] = true
		}
	}
	return ids
}

func (m *Manifest) count() (segments int) {
	for _, t := range m.Tables {
		segments += len(t.Segments)
	}
	return segments
}

// A file has its pending name until the commit that lists it.
const (
	idLength      = 24
	segmentSuffix = ".seg"
	pendingSuffix = ".tmp"
)

// FileName returns the name of a committed segment's file.
func FileName(id string) string { return id + segmentSuffix }

// PendingName returns the name of a file that no commit lists yet.
func PendingName(id string) string { return id + pendingSuffix }

// ParseName returns the ID in the name of one of the store's files, or "" for any other name.
func ParseName(name string) (id string, pending bool) {
	id, pending = strings.CutSuffix(name, pendingSuffix)
	if !pending {
		id = strings.TrimSuffix(name, segmentSuffix)
	}
	if id == name || !validID(id) {
		return "", false
	}
	return id, pending
}

func validID(id string) bool {
	return len(id) == idLength && strings.Trim(id, "0123456789abcdef") == ""
}
