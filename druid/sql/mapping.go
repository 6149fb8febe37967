package sql

import (
	"cmp"
	"slices"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// mapping turns the columns of a SELECT into a table's time, dimensions and metrics.
//
// When the SELECT is rollup, its GROUP BY is left to the writer, which spills: the load's query only
// lists the keys and what the aggregates read. Any other SELECT runs as it is, and its rows are kept.
type mapping struct {
	*planner
	*load
	at   int
	rows *relation
	// stored is the table being written, and source the one being read. Either is empty if there is none.
	stored, source *ogham.TableInfo
	rollup         bool
	// inputs holds the load's outputs by name.
	inputs map[string]query.Expr
}

func (m *mapping) build(target *syntax.Insert) {
	m.source, m.inputs = &ogham.TableInfo{}, map[string]query.Expr{}
	if table := m.rows.query.Table; table != "" && m.err == nil {
		var err error
		m.source, err = m.store.Inspect(m.ctx, table)
		m.checkStore(err)
	}
	if m.checkNames(); m.err != nil {
		return
	}
	for i, c := range m.rows.columns {
		if m.settings.keepSketches && c.term.within != nil && c.term.is(column.Long) {
			m.rows.columns[i].term = *c.term.within
		}
	}
	m.rollup, m.feed = m.isRollup(), m.rows.query
	if m.schema.KeepRows = !m.rollup; m.rollup {
		m.feed.Keys, m.feed.Condition = nil, query.Expr{}
	}
	if !m.rows.limited() {
		m.feed.Order = nil
	}
	m.mapColumns()
	m.cluster(target.Cluster)
	if m.origin.files != nil && m.feed.Source == nil && (m.rollup || !m.rows.grouped) {
		m.input(fileColumn, query.Col(fileColumn))
		m.input(lineColumn, query.Col(lineColumn))
	}
	m.feed = reachIndexes(m.feed)
}

func (m *mapping) checkNames() {
	taken := map[string]bool{fileColumn: true, lineColumn: true}
	for i, c := range m.rows.columns {
		switch {
		case c.name == unnamed(i):
			m.fail(cmp.Or(c.at, m.at), "a column to be stored needs a name: give it one with AS")
		case taken[c.name]:
			m.fail(c.at, "the name %.80q is taken", c.name)
		case c.term.form > dateForm || c.term.is(column.Mixed):
			m.fail(c.at, "%s cannot be stored", c.term.describe())
		}
		taken[c.name] = true
	}
}

var storedAggregators = []string{
	"count", "sum", "min", "max", "first", "last", "cardinality", thetaFamily, hllFamily, tupleFamily, quantilesFamily, hyperUniqueFamily,
}

// isRollup reports whether the SELECT gives each of its keys, and otherwise only aggregates that can be merged again.
func (m *mapping) isRollup() bool {
	q := m.rows.query
	if !m.rows.grouped || m.rows.limited() || !q.Condition.IsZero() {
		return false
	}
	selected := map[string]bool{}
	for _, key := range q.Keys {
		selected[key.String()] = false
	}
	for _, c := range m.rows.columns {
		text := c.term.expr.String()
		_, isKey := selected[text]
		switch {
		case !c.term.aggregated && (c.term.typ.Kind == column.Sketch || m.plainAggregator(c) != ""):
			return false // it would be merged once for each event
		case isKey:
			selected[text] = true
		case c.term.constant:
		case !slices.Contains(storedAggregators, c.term.expr.Op) || c.name == column.TimeName:
			return false
		}
	}
	return !slices.ContainsFunc(q.Keys, func(key query.Expr) bool { return !selected[key.String()] })
}

// mapColumns gives the dimensions their inputs first, as those must have the dimensions' names.
func (m *mapping) mapColumns() {
	var metrics []output
	m.mapTime()
	for _, c := range m.rows.columns {
		switch {
		case c.name == column.TimeName:
		case m.rollup && c.term.aggregated || c.term.typ.Kind == column.Sketch || !m.rollup && m.plainAggregator(c) != "":
			metrics = append(metrics, c)
		default:
			m.schema.Dimensions = append(m.schema.Dimensions, ogham.Dimension{Name: c.name, Kind: m.kindOf(c)})
			m.input(c.name, c.term.expr)
		}
	}
	for _, c := range metrics {
		m.schema.Metrics = append(m.schema.Metrics, m.metric(c).As(c.name))
	}
}

// input adds an output to the load's query, and returns the column by which the writer reads it.
func (m *mapping) input(name string, e query.Expr) query.Expr {
	for known, taken := m.inputs[name]; taken; known, taken = m.inputs[name] {
		if sameExpr(known, e) {
			return query.Col(name)
		}
		name += "_input"
	}
	m.inputs[name], m.feed.Outputs = e, append(m.feed.Outputs, e.As(name))
	return query.Col(name)
}

func (m *mapping) mapTime() {
	at := slices.IndexFunc(m.rows.columns, func(c output) bool { return c.name == column.TimeName })
	if at < 0 {
		if m.input(column.TimeName, query.Lit(time.UnixMilli(0))); m.schema.Partition != query.All {
			m.fail(m.at, "select a TIMESTAMP AS %s, or else write PARTITIONED BY ALL", column.TimeName)
		}
		return
	}
	c := m.rows.columns[at]
	if m.input(column.TimeName, c.term.expr); !c.term.is(column.Time) {
		m.fail(cmp.Or(c.at, m.at), "%s must be a TIMESTAMP, not %s: use TIME_PARSE or MILLIS_TO_TIMESTAMP", column.TimeName, c.term.describe())
	}
	// Recording how coarse the times are lets a later query refuse buckets that would misdate them.
	if e := c.term.expr; e.Op == "time_floor" && m.rows.grouped {
		m.schema.Rollup = e.Args[1].Value.(query.Granularity)
	} else if sameExpr(e, query.Time()) {
		m.schema.Rollup = sharedRollup(m.source.Segments)
	}
}

// sharedRollup returns the rollup whose buckets start at every stored time, or else none. A partition
// that starts inside a bucket gives that bucket's rows its own start.
func sharedRollup(segments []ogham.SegmentInfo) query.Granularity {
	if len(segments) == 0 {
		return query.Granularity{}
	}
	rollup := segments[0].Rollup
	buckets, err := calendar.Compile(rollup)
	if err != nil || slices.ContainsFunc(segments, func(s ogham.SegmentInfo) bool {
		return s.Rollup != rollup || buckets.Floor(s.Span.Start) != s.Span.Start
	}) {
		return query.Granularity{}
	}
	return rollup
}

func storedType(table *ogham.TableInfo, name string) (column.Type, bool) {
	at := slices.IndexFunc(table.Columns, func(f column.Field) bool { return f.Name == name })
	if at < 0 {
		return column.Type{}, false
	}
	return table.Columns[at].Type, true
}

// kindOf returns the kind to store. A null, or a number for a column of fractions, takes the table's.
func (m *mapping) kindOf(c output) column.Kind {
	kind := c.term.typ.Kind
	stored, exists := storedType(m.stored, c.name)
	switch {
	case exists && (kind == column.Null || stored.Kind.Real() && (kind.Real() || kind == column.Long)):
		return stored.Kind
	case kind == column.Null:
		m.fail(c.at, "NULL has no type to store: write CAST(NULL AS VARCHAR) or the like")
	}
	return kind
}

// cluster moves the dimensions of CLUSTERED BY to the front, so that rows sort by them.
func (m *mapping) cluster(keys []*syntax.Expr) {
	dimensions, sorted, sawTime := m.schema.Dimensions, 0, false
	for _, e := range keys {
		name := syntax.Name{At: e.At}
		if i, ok := m.ordinal(e, len(m.rows.columns)); ok {
			name.Text = m.rows.columns[i].name
		} else if e.Kind == syntax.Column && len(e.Path) == 1 {
			name = e.Path[0]
		}
		switch at := slices.IndexFunc(dimensions, func(d ogham.Dimension) bool { return d.Name == name.Text }); {
		case name.Text == column.TimeName:
			if sawTime = true; sorted > 0 && !m.settings.timeAnywhere {
				m.fail(e.At, "%s sorts first unless the context key forceSegmentSortByTime is false", column.TimeName)
			}
		case at < 0:
			m.unknown(name, namesOf(m.rows.columns), "CLUSTERED BY takes the names or positions of selected dimensions")
		case at >= sorted:
			moved := dimensions[at]
			copy(dimensions[sorted+1:], dimensions[sorted:at])
			if dimensions[sorted], sorted = moved, sorted+1; m.settings.timeAnywhere && !sawTime {
				m.schema.Leading = sorted
			}
		}
	}
}
