package native

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/query"
)

// maxFields limits a query's virtual columns, and its dimensions, aggregators and post-aggregators together.
const maxFields = 4096

// readRows lowers what says which rows a query reads: its source, intervals, virtual columns and filter.
func (p *plan) readRows(intervalsRequired bool) {
	p.readSource(p.spec.Get("dataSource"))
	if intervals := p.spec.Get("intervals"); intervalsRequired || intervals.IsSet() {
		p.query.Intervals = readIntervals(intervals)
	}
	p.readVirtualColumns(p.spec.Get("virtualColumns"))
	filter := p.spec.Get("filter")
	p.query.Filter = p.scope.OptionalFilter(filter)
	p.probe(filter, query.Count())
}

// readIntervals returns intervals in order. It never returns none, which would mean all time.
func readIntervals(v *jsondoc.Value) []query.Interval {
	intervals := lower.Intervals(v)
	if condensed := query.Condense(intervals); len(condensed) > 0 {
		return condensed
	}
	return append(intervals, query.Interval{})[:1]
}

var sourceTypes = map[string]string{"table": "name", "query": "query"}

func (p *plan) readSource(v *jsondoc.Value) {
	p.query, p.scope = query.Query{UnknownIsNull: true}, lower.Columns(nil)
	if v.Kind() == jsondoc.Object {
		property, _ := lower.Pick(v.Get("type"), "data source", sourceTypes, "inline", "union", "join", "lookup", "unnest", "filter", "globalTable", "restrict")
		if v = v.Get(property); property == "query" {
			p.readSubquery(v)
			return
		}
	}
	if p.query.Table = v.Text(); v.Err() != nil {
		return
	}
	fields, err := p.request.store.Describe(p.query)
	if err != nil {
		p.request.storeErr = err
	}
	p.scope = lower.Columns(fields)
	for _, field := range fields {
		p.input = append(p.input, field.Name)
	}
}

// readSubquery makes another query the source. Its sketches stay sketches, so that they can be
// merged again, and are finalised wherever a number is needed.
func (p *plan) readSubquery(v *jsondoc.Value) {
	if kind := v.Get("queryType"); kind.Text() == "timeBoundary" || kind.Text() == "segmentMetadata" {
		kind.Failf("a %s query cannot be a data source", kind.Text())
	}
	inner := p.request.lower(v)
	if v.Err() != nil {
		return
	}
	if inner.settings.grandTotal {
		v.Get("context").Get("grandTotal").Failf("is not supported in a data source")
	}
	source, terms := inner.query, map[string]lower.Term{}
	add := func(name string, t lower.Term) {
		source.Outputs = append(source.Outputs, t.Expr.As(name))
		t.Expr = query.Col(name)
		terms[name] = t
	}
	if _, named := inner.results[column.TimeName]; !slices.ContainsFunc(inner.fields, isTime) {
		add(column.TimeName, inner.timeTerm())
		if named {
			p.input = append(p.input, column.TimeName)
		}
	}
	for _, field := range inner.fields {
		if field.Serialized {
			field.Term.Finish = nil
		} else if inner.settings.finalize.BoolOr(false) {
			field.Term = field.Term.Plain()
		}
		add(field.Name, field.Term)
		p.input = append(p.input, field.Name)
	}
	p.query.Source = &source
	p.scope = func(name string) lower.Term {
		if t, ok := terms[name]; ok {
			return t
		}
		return lower.Term{Expr: query.Col(name)}
	}
}

func isTime(field lower.Field) bool { return field.Name == column.TimeName }

// timeTerm is the time of the result's rows. The rows of a scan that leaves it out keep their own.
func (p *plan) timeTerm() lower.Term {
	if p.time.IsZero() {
		return p.scope(column.TimeName)
	}
	return lower.Term{Expr: p.time, Type: column.Type{Kind: column.Time}}
}

// virtualColumn is lowered on first use, since one may name another that comes after it.
type virtualColumn struct {
	spec           *jsondoc.Value
	term           lower.Term
	started, ready bool
}

func (p *plan) readVirtualColumns(list *jsondoc.Value) {
	if len(list.Items()) > maxFields {
		list.Failf("a query may have at most %d", maxFields)
		return
	}
	stored, virtual := p.scope, map[string]*virtualColumn{}
	var names []string
	for _, spec := range list.Items() {
		lower.Pick(spec.Get("type"), "virtual column", map[string]bool{"expression": true}, "mv-filtered", "nested-field", "fallback", "map")
		name := spec.Get("name").Text()
		if virtual[name] != nil || name == column.TimeName {
			spec.Get("name").Failf("the name %.80q is taken", name)
		}
		virtual[name], names = &virtualColumn{spec: spec}, append(names, name)
	}
	p.scope = func(name string) lower.Term {
		if v := virtual[name]; v != nil {
			return v.lower(p.scope)
		}
		return stored(name)
	}
	for _, name := range names {
		p.probe(virtual[name].spec, p.scope(name).Expr)
		if !slices.Contains(p.input, name) {
			p.input = append(p.input, name)
		}
	}
}

func (v *virtualColumn) lower(scope lower.Scope) lower.Term {
	text, output := v.spec.Get("expression"), v.spec.Get("outputType")
	if v.started {
		if !v.ready {
			text.Failf("the virtual column %.80q depends on itself", v.spec.Get("name").Text())
		}
		return v.term
	}
	v.started = true
	v.term = scope.Expression(text)
	if kind := v.term.Type.Kind; kind != column.Time && kind != column.Float {
		v.term = v.term.Value()
	}
	// Druid takes outputType as a hint that only narrows a number to a float, and so do we.
	if kind := v.term.Type.Kind; output.IsSet() && lower.Kind(output) == column.Float && (kind == column.Long || kind == column.Double) {
		v.term = lower.Term{Expr: query.Cast(v.term.Expr, column.Float), Type: column.Type{Kind: column.Float}}
	}
	v.ready = true
	return v.term
}
