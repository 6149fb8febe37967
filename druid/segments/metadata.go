package segments

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hll"
)

// aggregator is what metadata.drd records of a metric: the form that merges its rows, so a count is a longSum.
type aggregator struct {
	Type, Name                   string
	Size, LgK, K, NominalEntries int
	NumberOfValues               int
	TgtHllType, StringEncoding   string
}

// readMetadata sets the rollup, and returns the aggregators by name. Segments from before 2016 have none.
func (s *Segment) readMetadata() (map[string]aggregator, error) {
	const name = "metadata.drd"
	if _, ok := s.smoosh.files[name]; !ok {
		return nil, nil
	}
	file := s.smoosh.file(&reading{path: s.Path}, name)
	var metadata struct {
		Aggregators      []aggregator
		QueryGranularity *json.RawMessage
		Rollup           bool
	}
	if text := file.bytes(); len(text) > 0 {
		if err := json.Unmarshal(text, &metadata); err != nil {
			file.damaged("%s is not valid: %v", name, err)
		}
	}
	if s.RolledUp = metadata.Rollup; metadata.QueryGranularity != nil {
		v, err := jsondoc.Parse(*metadata.QueryGranularity)
		if err == nil {
			s.Rollup, err = lower.Granularity(v), v.Err()
		}
		if err != nil {
			file.refuse("its query granularity (%v)", err)
		}
	}
	byName := map[string]aggregator{}
	for _, a := range metadata.Aggregators {
		byName[a.Name] = a
	}
	return byName, file.err
}

// chooseMetric finds how the column merges, and makes its type that of the metric's states.
func (c *source) chooseMetric(a aggregator) {
	if c.Type.Kind == column.Sketch {
		c.metric = c.sketchMetric(a)
	} else if !c.Dimension {
		c.metric = c.plainMetric(a.Type)
	}
	if c.metric.IsZero() {
		if c.Type.Stamped {
			c.refuse("type %q, with no metadata to tell first from last", c.DruidType)
		}
		return
	}
	c.metric = c.metric.As(c.Name)
	if bound, err := bind(c.metric); err != nil {
		c.refuse("%v", err)
	} else {
		c.Type = bound.State
		c.Type.Sketch.Origin = ""
	}
}

func bind(metric query.Expr) (*aggregate.Aggregator, error) {
	call := aggregate.Call{Hashing: column.HashTyped, Ingesting: true}
	for range metric.Args {
		call.Args = append(call.Args, column.Field{Name: metric.Name(), Type: column.Type{Kind: column.Mixed}})
	}
	return catalog.Bind(metric, call)
}

// plainMetric reads a name such as doubleSum. Its kind may be wider than the column's, since Druid
// once stored doubles as floats.
func (c *source) plainMetric(aggregator string) query.Expr {
	ops := map[string]func(any) query.Expr{"Sum": query.Sum, "Min": query.Min, "Max": query.Max}
	if c.Type.Stamped {
		ops = map[string]func(any) query.Expr{"First": query.First, "Last": query.Last, "FirstFold": query.First, "LastFold": query.Last}
	} else if c.Type.Kind == column.String {
		return query.Expr{}
	}
	for _, kind := range []column.Kind{c.Type.Kind, column.Double} {
		if op, ok := strings.CutPrefix(aggregator, kind.String()); ok && ops[op] != nil && (kind == c.Type.Kind || c.Type.Kind == column.Float) {
			return ops[op](c.Name).Typed(kind)
		}
	}
	return query.Expr{}
}

func (c *source) sketchMetric(a aggregator) query.Expr {
	t := c.Type.Sketch
	t.Size, t.Width, t.Format = cmp.Or(a.Size, a.LgK, a.K, a.NominalEntries), a.NumberOfValues, a.TgtHllType
	if t.Size == 0 && t.Family != "hyperunique" {
		t = c.largestSketch()
	}
	metric := query.Call(t.Family, query.Col(c.Name)).FromSketches()
	if t.Size != 0 && t.Family != "hyperunique" {
		metric = metric.Size(t.Size)
	}
	if t.Family == "tuple" {
		metric = metric.With("width", max(t.Width, 1))
	}
	switch {
	case t.Family == "quantiles":
		return metric
	case t.Family != hll.Name:
		return metric.Hashing(column.HashTyped)
	case strings.EqualFold(a.StringEncoding, "utf8"):
		metric = metric.Hashing(column.HashTyped)
	case a.Type != "": // without metadata, nothing says how strings were encoded
		metric = metric.Hashing(column.HashTypedUTF16)
	}
	return metric.With("format", cmp.Or(t.Format, string(hll.HLL4)))
}

// largestSketch reads the whole column for a type that trims none of its rows.
func (c *source) largestSketch() column.SketchType {
	largest := c.Type.Sketch
	family, _ := catalog.Family(largest.Family)
	for row := 0; row < c.rows && c.err == nil; row++ {
		if image, ok := c.read(1).Any[0].([]byte); ok {
			if v, err := family.Decode(image); err != nil {
				c.file("").damaged("row %d: %v", row, err)
			} else if v.Type.Sketch.Size > largest.Size {
				largest = v.Type.Sketch
			}
		}
	}
	return largest
}
