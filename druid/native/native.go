// Package native answers Druid's native JSON queries: timeseries, groupBy, topN, scan, timeBoundary
// and segmentMetadata. Each is lowered to a [query.Query], and its result is written in Druid's shape.
package native

import (
	"context"
	"io"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/query"
)

// MaxBytes is the length of the longest query.
const MaxBytes = jsondoc.MaxBytes

// Error is a fault in a query's text, with its line, column and property. Any other error that Run
// returns arose while a sound query ran.
type Error = jsondoc.Error

// Run answers one query from a store, a snapshot or a view, and writes a JSON array and a newline to w.
// A query that is refused writes nothing. Long results stream, so a later error leaves the array unclosed.
func Run(ctx context.Context, store ogham.Querier, text []byte, w io.Writer) error {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return err
	}
	r := &request{store: store}
	p := r.lower(root)
	if r.storeErr != nil {
		return r.storeErr
	}
	if err := root.Finish(); err != nil {
		return err
	}
	if timeout := p.settings.timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	out := newOutput(w, p.settings)
	if err := p.write(ctx, store, out); err != nil {
		return r.explain(root, p, err)
	}
	return out.close()
}

// request is one query and its sources, being lowered.
type request struct {
	store    ogham.Querier
	storeErr error
	probes   []probe
}

// probe is a query that has only one part of the real one, so that a fault can be traced to that part.
type probe struct {
	at    *jsondoc.Value
	query query.Query
}

// plan is a lowered query.
type plan struct {
	request  *request
	spec     *jsondoc.Value
	settings settings
	// query has no outputs: they depend on whether its result is written, or read by another query.
	query query.Query
	// input names the columns of the data source and the virtual columns, and scope resolves them.
	input []string
	scope lower.Scope

	// granularity and time are those of the result's rows. A scan has neither.
	granularity query.Granularity
	time        query.Expr
	fields      []lower.Field
	results     lower.Results
	write       func(context.Context, ogham.Querier, *output) error
}

var queryTypes map[string]func(*plan)

// The table is filled here because a query's source is lowered through it too.
func init() {
	queryTypes = map[string]func(*plan){
		"timeseries": (*plan).timeseries, "groupBy": (*plan).groupBy, "topN": (*plan).topN, "scan": (*plan).scan,
		"timeBoundary": (*plan).timeBoundary, "segmentMetadata": (*plan).segmentMetadata,
	}
}

func (r *request) lower(spec *jsondoc.Value) *plan {
	p := &plan{request: r, spec: spec, results: lower.Results{}}
	if fill, ok := lower.Pick(spec.Get("queryType"), "query type", queryTypes, "search", "dataSourceMetadata", "windowOperator", "union"); ok {
		p.settings = readSettings(spec.Get("context"))
		fill(p)
		p.checkSize()
	}
	return p
}

// checkSize refuses a query that grows too large once each name is replaced by what it stands for.
func (p *plan) checkSize() {
	parts := append([]query.Expr{query.And(query.Lit(true), p.query.Filter, p.query.Condition)}, p.query.Keys...)
	for _, field := range p.fields {
		parts = append(parts, field.Term.Expr)
	}
	for _, order := range p.query.Order {
		parts = append(parts, order.By)
	}
	if p.spec.Err() == nil {
		p.spec.Check(query.Call("query", parts...).Check())
	}
}

// probe notes that a fault in these outputs, over the rows and groups so far, lies at a place.
func (p *plan) probe(at *jsondoc.Value, outputs ...query.Expr) {
	q := p.query
	q.Outputs = outputs
	p.request.probes = append(p.request.probes, probe{at, q})
}

// explain gives a place in the JSON to an error that the engine found while planning.
func (r *request) explain(root *jsondoc.Value, p *plan, err error) error {
	if _, refused := r.store.Describe(p.shown()); refused == nil || refused.Error() != err.Error() {
		return err
	}
	if _, storeErr := r.store.Describe(query.Query{UnknownIsNull: true}); storeErr != nil {
		return err
	}
	for _, probe := range r.probes {
		if _, refused := r.store.Describe(probe.query); refused != nil {
			return probe.at.Locate(refused)
		}
	}
	return root.Locate(err)
}

// shown returns the query whose outputs are the fields as they are written, and then the rows' time.
func (p *plan) shown() query.Query {
	q := p.query
	for _, field := range p.fields {
		q.Outputs = append(q.Outputs, shownExpr(field).As(field.Name))
	}
	if !p.time.IsZero() {
		q.Outputs = append(q.Outputs, p.time.As(column.TimeName))
	}
	return q
}
