package spec

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

// readTransforms lowers a transformSpec, and returns the scope of the rows that come out of it.
func (d dataSchema) readTransforms(v *jsondoc.Value) lower.Scope {
	raw := d.fieldScope()
	terms := map[string]lower.Term{}
	var transforms, own []query.Expr
	for _, item := range limited(v.Get("transforms")) {
		if item.Get("type").Choice("expression", ownType) == ownType {
			name := item.Get("name").Text()
			own, terms[name] = append(own, readOwn(item).As(name)), lower.Input(column.Mixed)(name)
			continue
		}
		name, term := item.Get("name").Text(), raw.Expression(item.Get("expression")).Value()
		if _, taken := terms[name]; taken || name == "" {
			item.Get("name").Failf("must be a name that no earlier transform has")
		}
		if name == column.TimeName {
			term = lower.Term{Expr: query.Cast(term.Expr, column.Time), Type: column.Type{Kind: column.Time}}
		}
		transforms = append(transforms, term.Expr.As(name))
		terms[name] = lower.Term{Expr: query.Col(name), Type: term.Type}
	}
	if v.Err() == nil && v.Check(query.Call("transforms", transforms...).Check()) {
		d.Schema.Derived = append(simultaneously(transforms), own...)
	}
	scope := lower.Scope(func(name string) lower.Term {
		if term, transformed := terms[name]; transformed {
			return term
		}
		return raw(name)
	})
	if filter := v.Get("filter"); isOwn(filter) {
		d.Schema.Filter = readOwn(filter)
	} else {
		d.Schema.Filter = scope.OptionalFilter(filter)
	}
	return scope
}

// fieldScope is that of the raw fields.
func (d dataSchema) fieldScope() lower.Scope {
	kind := column.Mixed
	if d.Format.Kind == input.CSV || d.Format.Kind == input.TSV {
		kind = column.String
	}
	return func(name string) lower.Term {
		if d.Types[name] != column.Null {
			return lower.Input(column.Mixed)(name) // a field that is also stored as text stays text
		}
		return lower.Input(kind)(name)
	}
}

// simultaneously makes derived columns of transforms. Each of Druid's transforms reads the raw row,
// while a derived column sees those before it. So one that would hide a field from a later one waits
// under another name until the end.
func simultaneously(transforms []query.Expr) []query.Expr {
	lastRead := map[string]int{}
	for i, transform := range transforms {
		for _, name := range transform.Columns() {
			lastRead[name] = i
		}
	}
	var derived, renames []query.Expr
	for i, transform := range transforms {
		if name := transform.Name(); lastRead[name] > i {
			transform = transform.As(name + " (transformed)")
			renames = append(renames, query.Col(transform.Name()).As(name))
		}
		derived = append(derived, transform)
	}
	return append(derived, renames...)
}
