package sql

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

func (p *planner) insert(tree *syntax.Statement) *Statement {
	l := p.load(tree)
	if p.err != nil {
		return nil
	} else if tree.Explain {
		return p.explain(tree.At, l.origin, l.feed, l.steps())
	}
	s := p.newStatement(newRelation("", &origin{fields: reportFields}).columns, l.run)
	s.writes = true
	return s
}

// load lowers INSERT and REPLACE to a query that streams rows, and a schema by which the writer stores them.
func (p *planner) load(tree *syntax.Statement) *load {
	target := tree.Insert
	l := &load{table: target.Table[len(target.Table)-1].Text}
	stored := p.openTarget(tree, l)
	if p.err != nil {
		return nil
	}
	p.hashing = cmp.Or(stored.Schema.Hashing, p.hashing)
	r := p.query(tree.Query)
	p.rename(r, target.Columns)
	l.origin, l.options = r.origin, ogham.TxOptions{AllowRepeats: p.settings.allowRepeats, MaxSegmentRows: p.settings.segmentRows}
	l.schema = ogham.Schema{Partition: p.partition(target.Partition), Hashing: cmp.Or(stored.Schema.Hashing, r.origin.hashing)}
	if target.Replace {
		l.options.Mode, l.options.Intervals = ogham.ReplaceIntervals, p.overwritten(target.Overwrite)
		l.options.Exclusive = r.origin.table == l.table
	}
	(&mapping{planner: p, load: l, stored: stored, rows: r, at: tree.At}).build(target)
	if p.err != nil || !p.check(tree.At, l.origin.check(l.feed)) {
		return nil
	}
	if _, err := l.schema.Fields(); !p.check(tree.At, err) {
		return nil
	}
	return l
}

// openTarget returns the table as it is stored, which is empty if it does not exist yet.
func (p *planner) openTarget(tree *syntax.Statement, l *load) *ogham.TableInfo {
	var isStore bool
	if l.store, isStore = p.session.Store.(*ogham.Store); !p.session.AllowWrites || !isStore {
		p.fail(tree.At, "INSERT and REPLACE are %w", ErrNotAllowed)
		return nil
	}
	if path := tree.Insert.Table; p.schemaOf(path) != tableSchema {
		p.fail(path[0].At, "%s cannot be written", informationSchema)
	}
	if unnests := p.settings.unnests; unnests != nil && *unnests {
		p.refuse(tree.At, "groupByEnableMultiValueUnnesting is supported as true only by SELECT: rollup keeps a row's values together")
	}
	stored, err := l.store.Inspect(p.ctx, l.table)
	if errors.Is(err, ogham.ErrNoTable) {
		return &ogham.TableInfo{}
	}
	p.checkStore(err)
	return stored
}

// partition reads a name such as DAY, a period, or a bucket of the time column.
func (p *planner) partition(e *syntax.Expr) query.Granularity {
	t := p.overTime("PARTITIONED BY").lower(e)
	if t.expr.Op == "time_floor" && t.expr.Args[0].Op == query.OpColumn {
		return t.expr.Args[1].Value.(query.Granularity)
	}
	text, _ := t.value().(string)
	if g := lower.NamedGranularities[strings.ToLower(text)]; !g.IsZero() {
		return g
	}
	if _, err := calendar.ParsePeriod(text); err != nil {
		p.unknown(syntax.Name{At: e.At, Text: text}, slices.Collect(maps.Keys(lower.NamedGranularities)),
			"PARTITIONED BY takes HOUR, DAY, MONTH, YEAR, ALL, a period such as 'P3M', or TIME_FLOOR(__time, ...)")
	}
	return query.Granularity{Period: text}
}

// overTime is the scope of a clause that reads only the time column.
func (p *planner) overTime(clause string) scope {
	s := p.constants(clause)
	s.input = newRelation(clause, &origin{fields: []column.Field{{Name: column.TimeName, Type: column.Type{Kind: column.Time}}}})
	return s
}

func (p *planner) overwritten(e *syntax.Expr) []query.Interval {
	if e == nil {
		return []query.Interval{query.AllTime}
	}
	times, ok := timesPassing(p.overTime("OVERWRITE WHERE").condition(e).expr)
	if !ok {
		p.fail(e.At, "OVERWRITE WHERE can only compare __time with constants")
	} else if len(times) == 0 {
		p.fail(e.At, "OVERWRITE WHERE is true for no time")
	}
	return times
}

// timesPassing returns exactly the times for which a filter is true, if it only compares time with constants.
func timesPassing(filter query.Expr) (times []query.Interval, ok bool) {
	if !isLogic(filter) {
		times, _, ok = timesOf(filter)
		return times, ok
	}
	// OR takes the union of its parts. NOT takes the complement of that, and AND the complement of the union of their complements.
	for _, arg := range filter.Args {
		part, ok := timesPassing(arg)
		if !ok {
			return nil, false
		} else if filter.Op == "and" {
			part = complement(part)
		}
		times = append(times, part...)
	}
	if times = query.Condense(times); filter.Op == "or" {
		return times, true
	}
	return complement(times), true
}
