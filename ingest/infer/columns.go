package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

// readExpressions settles the derived columns and the filter. Aggregated rows have been through the table's own.
func (in *inference) readExpressions() (err error) {
	s, inherits := in.schema, in.table != nil && !in.Aggregated
	for _, text := range in.Derived {
		name, formula, _ := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); name == "" || formula == "" {
			return fmt.Errorf("--derive %.200q: write NAME=EXPRESSION", text)
		}
		e, err := in.parseExpression(formula)
		if err != nil {
			return fmt.Errorf("--derive %s: %w", name, err)
		}
		s.Derived = append(s.Derived, e.As(name))
	}
	switch {
	case in.Where != "":
		if s.Filter, err = parseCondition(in.Where); err != nil {
			return fmt.Errorf("--where: %w", err)
		}
	case inherits && !in.table.Filter.IsZero():
		s.Filter = in.table.Filter
		in.chose("where", s.Filter.String(), true)
	}
	return nil
}

// inheritDerived adds those of the table's derived columns that the plan reads and the request does not define.
func (in *inference) inheritDerived() {
	if in.table == nil || in.Aggregated {
		return
	}
	var inherited []query.Expr
	for _, derived := range slices.Backward(in.table.Derived) {
		name := derived.Name()
		redefined := slices.ContainsFunc(in.schema.Derived[len(inherited):], func(e query.Expr) bool { return e.Name() == name })
		if !redefined && (name == column.TimeName || slices.Contains(in.schema.Inputs(), name)) {
			in.schema.Derived, inherited = slices.Insert(in.schema.Derived, 0, derived), append(inherited, derived)
		}
	}
	for _, derived := range slices.Backward(inherited) {
		in.chose("derive", derived.Name()+"="+derived.String(), true)
	}
}

// chooseDimensions leaves the kind of each at Null unless it is given or stored.
func (in *inference) chooseDimensions() (err error) {
	switch {
	case len(in.Dimensions) > 0:
		for _, text := range in.Dimensions {
			in.schema.Dimensions = append(in.schema.Dimensions, in.parseDimension(text))
		}
	case in.table != nil:
		in.schema.Dimensions = slices.DeleteFunc(slices.Clone(in.table.Dimensions), func(d ogham.Dimension) bool { return slices.Contains(in.Plan.Exclude, d.Name) })
	default:
		err = in.discoverDimensions()
	}
	if in.table != nil {
		in.keepLeading()
	}
	in.inheritDerived()
	return err
}

// keepLeading keeps the table's order of rows, as far as the plan has its leading dimensions.
func (in *inference) keepLeading() {
	s := in.schema
	for _, leader := range in.table.Dimensions[:in.table.Leading] {
		if at := slices.Index(s.Dimensions, leader); at >= 0 {
			s.Dimensions = slices.Insert(slices.Delete(s.Dimensions, at, at+1), s.Leading, leader)
			s.Leading++
		}
	}
}

func (in *inference) parseDimension(text string) ogham.Dimension {
	d := ogham.Dimension{Name: text}
	if at := strings.LastIndexByte(text, ':'); at > 0 && in.fields.find(text) == nil && d.Kind.UnmarshalText([]byte(text[at+1:])) == nil {
		d.Name = text[:at]
	} else if in.table != nil {
		if at := slices.IndexFunc(in.table.Dimensions, func(stored ogham.Dimension) bool { return stored.Name == text }); at >= 0 {
			return in.table.Dimensions[at]
		}
	}
	return d
}

// discoverDimensions takes each field and derived column that no metric or derived column is made from.
func (in *inference) discoverDimensions() error {
	spent := []string{column.TimeName, in.plan.Time.Field}
	for _, metric := range in.schema.Metrics {
		spent = append(spent, metric.Name())
		for _, arg := range metric.Args {
			spent = append(spent, arg.Columns()...)
		}
	}
	var names []string
	for _, derived := range in.schema.Derived {
		names = append(names, derived.Name())
		spent = append(spent, slices.DeleteFunc(derived.Columns(), func(name string) bool { return name == derived.Name() })...)
	}
	for _, name := range in.schema.Inputs() { // so that a dimension is spelt as a filter spells it
		if f := in.fields.find(name); f != nil {
			if err := in.use(f, name); err != nil {
				return err
			}
		}
	}
	taken := map[*field]bool{}
	for _, name := range slices.Concat(spent, names) {
		taken[in.fields.find(name)] = true
	}
	for _, f := range in.fields.all {
		if taken[f] || f.excluded || f.Null || f.Unstorable != nil {
			continue
		}
		if family := in.sketchFamily(f.Name); family != "" {
			return fmt.Errorf("the field %.80q holds %s sketches: merge them with --metric '%[1]s=%[2]s(%[1]s)', adding any size=N that they were built with, or give --exclude", f.Name, family)
		}
		in.schema.Dimensions = append(in.schema.Dimensions, ogham.Dimension{Name: f.Name})
	}
	for _, name := range names {
		if d := (ogham.Dimension{Name: name}); !slices.Contains(spent, name) && !slices.Contains(in.schema.Dimensions, d) {
			in.schema.Dimensions = append(in.schema.Dimensions, d)
		}
	}
	return nil
}

// settleKinds gives a kind to each dimension and metric that lacks one, and a type to each field that needs one.
func (in *inference) settleKinds() error {
	if err := in.checkDoubts(); err != nil {
		return err
	}
	in.settleTypes()
	kinds, err := in.derivedKinds()
	if err != nil {
		return err
	}
	for i, d := range in.schema.Dimensions {
		kind := cmp.Or(d.Kind, kinds[d.Name], in.profileOf(d.Name).kind())
		if in.schema.Dimensions[i].Kind = kind; d.Kind == column.Null || len(in.Dimensions) == 0 {
			in.chose("dimension", d.Name+":"+kind.String(), d.Kind != column.Null)
		}
		if p := in.profileOf(d.Name); d.Kind == column.Null && p != nil && p.stray != nil {
			in.notef("%.80q starts with numbers, but is a string because %s:%d has %.40q. If that stands for null, give it to --null", d.Name, p.stray.file, p.stray.line, p.stray.text)
		}
	}
	for i, metric := range in.schema.Metrics {
		open := lacksType(metric)
		if open {
			if in.schema.Metrics[i], err = in.typed(metric, kinds); err != nil {
				return fmt.Errorf("metric %q: %w", metric.Name(), err)
			}
		}
		if in.table != nil && len(in.Metrics) == 0 {
			in.chose("metric", metric.Name()+"="+metric.String(), true)
		} else if open {
			in.chose("metric", withOption(in.Metrics[i], fmt.Sprint("type=", in.schema.Metrics[i].Options["type"])), false)
		}
	}
	in.settleTypes()
	return nil
}

func (in *inference) profileOf(name string) *profile {
	if f := in.fields.find(name); f != nil {
		return f.profile
	}
	return nil
}

// checkDoubts looks at the fields that are, or may be, read as numbers.
func (in *inference) checkDoubts() error {
	demands := ingest.Demands(*in.schema)
	for _, f := range in.fields.all {
		open := slices.Contains(in.schema.Dimensions, ogham.Dimension{Name: f.Name})
		if f.profile != nil && (open || demands[f.Name] != ingest.Anything) {
			if err := f.profile.doubt(f.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// settleTypes has the ingestion convert each field that must be a number, so that one which is not is an error.
func (in *inference) settleTypes() {
	in.plan.Types = map[string]column.Kind{}
	for name, demand := range ingest.Demands(*in.schema) {
		p := in.profileOf(name)
		switch {
		case demand == ingest.Timestamp || p.kind() == column.Time:
			in.plan.Types[name] = column.Time
		case demand == ingest.WholeNumber, p.kind() == column.Double && !p.uneven && in.mayBePaddedID(in.fields.find(name)):
			in.plan.Types[name] = column.Long
		case demand == ingest.Number:
			in.plan.Types[name] = cmp.Or(p.number(), column.Double)
		case demand == ingest.MaybeNumber && p.kind() != column.String:
			in.plan.Types[name] = p.number()
		}
	}
}

func (in *inference) derivedKinds() (map[string]column.Kind, error) {
	kinds := map[string]column.Kind{column.TimeName: column.Time}
	for _, derived := range in.schema.Derived {
		kind, err := in.kindOf(derived, kinds)
		if err != nil {
			return nil, fmt.Errorf("derived column %q: %w", derived.Name(), err)
		}
		kinds[derived.Name()] = kind
	}
	return kinds, nil
}

// kindOf returns the kind of an expression's values, given those of the derived columns before it.
func (in *inference) kindOf(e query.Expr, derived map[string]column.Kind) (column.Kind, error) {
	if name, bare := e.Column(); bare {
		return cmp.Or(derived[name], in.plan.Types[name], in.profileOf(name).kind()), nil
	}
	program, err := expr.Compile([]query.Expr{e}, expr.Scope{Function: catalog.Function, Column: func(name string) (column.Type, error) {
		return column.Type{Kind: cmp.Or(derived[name], in.plan.Types[name], column.String)}, nil
	}})
	if err != nil {
		return 0, err
	}
	if kind := program.Type(0).Kind; kind != column.Null && kind != column.Mixed {
		return kind, nil
	}
	return column.String, nil
}

func (in *inference) typed(metric query.Expr, derived map[string]column.Kind) (query.Expr, error) {
	kind, err := in.kindOf(metric.Args[0], derived)
	switch chooses := metric.Op == "first" || metric.Op == "last"; {
	case kind == column.Bool && !chooses:
		kind = column.Long
	case kind == column.Float || kind == column.String && !chooses:
		kind = column.Double
	}
	return metric.Typed(kind), err
}
