package sql

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/reader"
)

// Limits on one statement.
const (
	// maxParts counts names, constants and calls, once each name is replaced by what it stands for.
	maxParts   = 100_000
	maxColumns = 4096
	maxQueries = 1000
)

// planner lowers one statement. It remembers its first error, and from then on every expression
// is a null, so that the rules run straight through.
type planner struct {
	ctx        context.Context
	session    *Session
	text       string
	settings   settings
	parameters []any
	// common holds the queries of the WITHs that are in scope, the innermost last.
	common []commonQuery
	// hashing is the rule for sketches of ids that come from no table.
	hashing column.Hashing
	limits  reader.Options
	// tables holds the listing of INFORMATION_SCHEMA, which through a view costs a scan.
	tables         []listedTable
	parts, queries int
	err            error
}

func (s *Session) newPlanner(ctx context.Context, text string) *planner {
	p := &planner{ctx: ctx, session: s, text: text, hashing: column.HashTyped, settings: settings{now: time.Now().UnixMilli()}}
	if s.Store != nil {
		p.limits = s.Store.QueryOptions()
	}
	for _, key := range slices.Sorted(maps.Keys(s.Context)) {
		if fault := p.settings.set(key, s.Context[key]); fault != nil && p.err == nil {
			p.err = fault
		}
	}
	return p
}

func (p *planner) set(setting *syntax.Setting) {
	if fault := p.settings.set(setting.Key.Text, setting.Value.Value); fault != nil {
		p.report(&syntax.Error{At: setting.Key.At, Err: fault.Err, Nearest: fault.Nearest})
	}
}

func (p *planner) report(fault *syntax.Error) {
	if p.err == nil {
		p.err = locate(p.text, fault)
	}
}

func (p *planner) fail(at int, format string, args ...any) {
	p.report(&syntax.Error{At: at, Err: fmt.Errorf(format, args...)})
}

// refuse fails for a part of Druid's SQL that is left out.
func (p *planner) refuse(at int, format string, args ...any) {
	p.fail(at, "%w", syntax.Unsupported(fmt.Sprintf(format, args...)))
}

// unknown fails at a name, and suggests the nearest of the valid ones.
func (p *planner) unknown(name syntax.Name, valid []string, format string, args ...any) {
	if p.err == nil {
		p.report(&syntax.Error{At: name.At, Err: fmt.Errorf(format, args...), Nearest: spell.Nearest(name.Text, valid)})
	}
}

// check fails with an error, unless that is nil, and reports whether all is still well.
func (p *planner) check(at int, err error) bool {
	if err != nil {
		p.fail(at, "%w", err)
	}
	return p.err == nil
}

// checkStore is check for an error that is no fault of the statement.
func (p *planner) checkStore(err error) bool {
	if p.err == nil {
		p.err = err
	}
	return p.err == nil
}

func (p *planner) spend(at, parts int) {
	if p.parts += parts; p.parts > maxParts {
		p.tooLarge(at)
	}
}

func (p *planner) tooLarge(at int) {
	p.fail(at, "the statement has more than %d parts once each name is replaced by what it stands for", maxParts)
}

func (p *planner) statement(tree *syntax.Statement, parameters []any) (*Statement, error) {
	if len(parameters) != tree.Parameters {
		p.fail(tree.At, "the statement has %d question marks, but was given %d parameters", tree.Parameters, len(parameters))
	}
	p.parameters = parameters
	var s *Statement
	switch {
	case p.err != nil:
	case tree.Insert != nil:
		s = p.insert(tree)
	default:
		s = p.read(tree)
	}
	if p.err != nil {
		return nil, p.err
	}
	s.timeout = p.settings.timeout
	return s, nil
}

func (p *planner) read(tree *syntax.Statement) *Statement {
	r := p.query(tree.Query)
	if unnests := p.settings.unnests; unnests != nil && !*unnests {
		p.refuse(tree.At, "groupByEnableMultiValueUnnesting is supported as false only by INSERT and REPLACE")
	}
	if limit := p.settings.outerLimit; limit != nil && (r.query.MaxRows == nil || *limit < *r.query.MaxRows) {
		r.query.MaxRows = limit
	}
	for i, c := range r.columns {
		r.columns[i].term = p.shown(c)
	}
	q := r.lowered()
	if p.err != nil || !p.check(tree.At, r.origin.check(q)) {
		return nil
	}
	if tree.Explain {
		return p.explain(tree.At, r.origin, q, nil)
	}
	return p.newStatement(r.columns, func(ctx context.Context, yield func(*column.Batch) error) error {
		return r.origin.run(ctx, q, reading{}, yield)
	})
}

// shown returns a column as the outermost query gives it. Druid shows some aggregated sketches as the
// text of their estimates.
func (p *planner) shown(c output) term {
	t, b := c.term, builder{planner: p, at: c.at}
	switch op := t.expr.Op; {
	case t.form == monthsForm || t.form == millisForm || t.form == arrayForm || t.typ.Kind == column.Mixed:
		p.fail(c.at, "%s cannot be a result", t.describe())
	case op == quantilesFamily && p.settings.finalizeOuter:
		return b.cast(b.cast(b.apply("estimate", t), column.Long), column.String)
	case op == tupleFamily || p.settings.finalizeOuter && (op == thetaFamily || op == hllFamily):
		return b.cast(b.apply("estimate", t), column.String)
	}
	return t
}
