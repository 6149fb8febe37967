// Package segments reads Apache Druid's own segment files, of format 9, and imports them into a store.
// docs/druid-segments.md lists the types and encodings that it supports, and its limits.
//
// A segment is a few large files that hold a small one for each column, beside index.drd (the
// columns' names and the interval) and metadata.drd (rollup and aggregators). Columns are read from
// first row to last, a block at a time, so only their dictionaries are held whole.
//
// Bytes are untrusted: damage is a *segment.CorruptError. The layouts drawn in this package are
// Druid's, and are big-endian unless they say otherwise.
package segments

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// Segment is an open Druid segment. It is safe for concurrent use.
type Segment struct {
	Description
	smoosh *smoosh
}

// Description is what a segment says of itself.
type Description struct {
	Path     string         `json:"path"`
	Interval query.Interval `json:"interval"`
	Rows     int            `json:"rows"`
	// Bytes is the size unpacked. ZippedBytes is 0 for a folder.
	Bytes       int64 `json:"bytes"`
	ZippedBytes int64 `json:"zippedBytes,omitzero"`
	// RolledUp says that rows with the same time and dimensions were merged.
	RolledUp bool `json:"rolledUp"`
	// Rollup is Druid's query granularity, which times were truncated to.
	Rollup query.Granularity `json:"rollup"`
	// Columns has the time, then the dimensions, then the metrics.
	Columns []Column `json:"columns"`
}

// Column describes one column.
type Column struct {
	Name string `json:"name"`
	// DruidType is Druid's name for the type, such as LONG or COMPLEX<thetaSketch>.
	DruidType string `json:"druidType"`
	// Type is that of the vectors that Batches gives, with a sketch's family and size.
	Type       column.Type `json:"type"`
	Dimension  bool        `json:"dimension,omitzero"`
	MultiValue bool        `json:"multiValue,omitzero"`
	// Aggregator is Druid's name for the one that merges the column, if the metadata has it.
	Aggregator string `json:"aggregator,omitzero"`
	Encoding   string `json:"encoding,omitzero"`
	// Bytes includes the column's indexes.
	Bytes int64 `json:"bytes"`
	// Cardinality is the size of a string column's dictionary, null included.
	Cardinality int `json:"cardinality,omitzero"`
	// Unsupported, unless empty, is why the column cannot be read.
	Unsupported string `json:"unsupported,omitzero"`

	// metric merges the column's values. It is zero for a column that no aggregator is known for.
	metric query.Expr
}

// ErrNotSegment reports a path that is not a Druid segment at all.
var ErrNotSegment = errors.New("not a Druid segment")

// UnsupportedError names the columns that cannot be read. It matches errors.ErrUnsupported.
type UnsupportedError struct {
	Path    string
	Columns []Column
}

func (e *UnsupportedError) Error() string {
	var named []string
	for _, c := range e.Columns {
		if c.Name == "" {
			named = append(named, c.Unsupported)
		} else {
			named = append(named, fmt.Sprintf("column %q (%s)", c.Name, c.Unsupported))
		}
	}
	return fmt.Sprintf("%s: not supported: %s", e.Path, strings.Join(named, ", "))
}

func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }
