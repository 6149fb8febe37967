// Package request takes the questions of package analysis as text, as a command line or an HTTP body
// gives them: filters in SQL, and times and periods in ISO 8601. A fault in one is an *analysis.Error.
package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// Scope is an analysis.Scope.
type Scope struct {
	Table string `json:"table"`
	IDs   string `json:"ids"`
	Where string `json:"where"`
	// Interval is start/end, start/period or period/end.
	Interval string `json:"interval"`
	// Zone is that of the periods, and of every time that has no offset. Empty means UTC.
	Zone  string `json:"zone"`
	Size  int    `json:"size"`
	Exact bool   `json:"exact"`
}

// Overlap is an analysis.Overlap.
type Overlap struct {
	Scope
	By  string `json:"by"`
	Top int    `json:"top"`
	// Values picks some of By's values, in place of the largest.
	Values []string `json:"values"`
	Sets   []Set    `json:"sets"`
}

// Set is a named filter.
type Set struct {
	Name  string `json:"name"`
	Where string `json:"where"`
}

// Run answers the question.
func (o Overlap) Run(ctx context.Context, store ogham.Querier) (*analysis.Matrix, error) {
	p := o.parser(store)
	question := analysis.Overlap{Scope: p.scope, By: o.By, Top: o.Top}
	if len(o.Values) > 0 {
		if question.By = ""; o.By == "" || len(o.Sets) > 0 || o.Top != 0 {
			p.fail("values", errors.New("they need a dimension, and cannot go with sets or top"))
		}
	}
	for _, value := range o.Values[:min(len(o.Values), analysis.MaxSets+1)] { // one too many is enough to be refused
		question.Sets = append(question.Sets, analysis.Set{Name: value, Filter: query.Eq(o.By, value)})
	}
	for _, set := range o.Sets[:min(len(o.Sets), analysis.MaxSets+1)] {
		question.Sets = append(question.Sets, analysis.Set{Name: set.Name, Filter: p.filter(fmt.Sprintf("set %.200q", set.Name), set.Where)})
	}
	if p.err != nil {
		return nil, p.err
	}
	return question.Run(ctx, store)
}

// Retention is an analysis.Retention.
type Retention struct {
	Scope
	// Period is a name, such as day, week or month, or an ISO 8601 period.
	Period string `json:"period"`
	Since  string `json:"since"`
	Entry  string `json:"entry"`
	Return string `json:"return"`
}

// Run answers the question.
func (r Retention) Run(ctx context.Context, store ogham.Querier) (*analysis.Triangle, error) {
	p := r.parser(store)
	question := analysis.Retention{
		Scope: p.scope, Period: p.period(r.Period), Since: p.since(r.Since), Entry: p.filter("entry", r.Entry), Return: p.filter("return", r.Return),
	}
	if p.err != nil {
		return nil, p.err
	}
	return question.Run(ctx, store)
}

// Uniques is an analysis.Uniques.
type Uniques struct {
	Scope
	Period string `json:"period"`
	Window int    `json:"window"`
	Since  string `json:"since"`
}

// Run answers the question.
func (u Uniques) Run(ctx context.Context, store ogham.Querier) (*analysis.Trend, error) {
	p := u.parser(store)
	question := analysis.Uniques{Scope: p.scope, Period: p.period(u.Period), Window: u.Window, Since: p.since(u.Since)}
	if p.err != nil {
		return nil, p.err
	}
	return question.Run(ctx, store)
}

// ABTest is an analysis.ABTest.
type ABTest struct {
	Scope
	By      string  `json:"by"`
	Control string  `json:"control"`
	Value   int     `json:"value"`
	Exposed string  `json:"exposed"`
	Cap     float64 `json:"cap"`
}

// Run answers the question.
func (a ABTest) Run(ctx context.Context, store ogham.Querier) (*analysis.Experiment, error) {
	p := a.parser(store)
	if p.err != nil {
		return nil, p.err
	}
	return analysis.ABTest{Scope: p.scope, By: a.By, Control: a.Control, Value: a.Value, Exposed: a.Exposed, Cap: a.Cap}.Run(ctx, store)
}

// parser reads the parts of a request, and remembers its first fault.
type parser struct {
	scope    analysis.Scope
	sql      sql.Scope
	zoneName string
	zone     *time.Location
	err      error
}

func (s Scope) parser(store ogham.Querier) *parser {
	p := &parser{scope: analysis.Scope{Table: s.Table, IDs: s.IDs, Size: s.Size}, zoneName: s.Zone}
	p.sql.Context = map[string]any{"sqlTimeZone": cmp.Or(s.Zone, "UTC")}
	if s.Table == "" {
		p.fail("table", errors.New("it is required"))
	} else {
		p.sql.Columns, p.err = store.Describe(query.From(s.Table))
	}
	var err error
	p.zone, err = calendar.LoadZone(s.Zone)
	p.fail("zone", err)
	if s.Interval != "" {
		if p.scope.Interval, err = calendar.ParseInterval(s.Interval, p.zone); err == nil && p.scope.Interval.IsEmpty() {
			err = errors.New("it holds no time")
		}
		p.fail("interval", err)
	}
	if s.Exact {
		if p.scope.Size = analysis.Exact; s.Size != 0 {
			p.fail("size", errors.New("it cannot go with exact"))
		}
	}
	p.scope.Filter = p.filter("where", s.Where)
	return p
}

func (p *parser) fail(part string, err error) {
	if p.err == nil && err != nil {
		p.err = &analysis.Error{Err: fmt.Errorf("%s: %w", part, err)}
	}
}

func (p *parser) filter(part, condition string) query.Expr {
	if condition == "" || p.err != nil {
		return query.Expr{}
	}
	filter, err := p.sql.Filter(condition)
	p.fail(part, err)
	return filter
}

func (p *parser) period(text string) query.Granularity {
	period, err := calendar.ParseGranularity(text)
	p.fail("period", err)
	return period.In(p.zoneName)
}

func (p *parser) since(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	at, err := calendar.ParseISO(text, p.zone)
	p.fail("since", err)
	return time.UnixMilli(at)
}
