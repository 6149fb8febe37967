package writer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/query"
)

// Schema says how events become stored rows.
type Schema struct {
	// Partition divides time among segments. Zero selects days, or the rollup's buckets if those are longer.
	Partition query.Granularity
	// Rollup truncates times, though never to before their partition's start. Zero keeps milliseconds.
	Rollup query.Granularity
	// KeepRows stores a row for each event. Otherwise those with one time and the same dimensions merge.
	KeepRows   bool
	Dimensions []Dimension
	// Leading is how many of the dimensions, from the first, sort before time. A tenant's rows then lie together.
	Leading int
	// Metrics are calls of aggregators, each stored under its Name.
	Metrics []query.Expr
	// Hashing is how sketches hash ids. Zero selects column.HashText.
	Hashing column.Hashing
	// Derived columns are computed first, in order, and each hides any column of its Name, time included.
	Derived []query.Expr
	// Filter, unless zero, keeps the events for which it is true. It sees derived columns.
	Filter query.Expr
}

// Dimension is a column to filter and group by. Only one of kind String can hold lists.
type Dimension struct {
	Name string
	Kind column.Kind
}

// Fields checks the schema, and returns the stored columns: time, the dimensions and the metrics.
func (s Schema) Fields() ([]column.Field, error) {
	p, err := newPlan(s)
	if err != nil {
		return nil, err
	}
	return p.fields, nil
}

// Partitions checks the schema, and returns its Partition or what a zero one selects.
func (s Schema) Partitions() (query.Granularity, error) {
	p, err := newPlan(s)
	if err != nil {
		return query.Granularity{}, err
	}
	return p.Partition, nil
}

// Inputs returns the names of the columns that the schema reads from events, other than their time.
func (s Schema) Inputs() []string {
	var inputs []string
	known := map[string]bool{column.TimeName: true}
	read := func(names ...string) {
		for _, name := range names {
			if !known[name] {
				inputs, known[name] = append(inputs, name), true
			}
		}
	}
	for _, derived := range s.Derived {
		read(derived.Columns()...)
		known[derived.Name()] = true
	}
	read(s.Filter.Columns()...)
	for _, dimension := range s.Dimensions {
		read(dimension.Name)
	}
	for _, metric := range s.Metrics {
		read(metric.Columns()...)
	}
	return inputs
}

// plan is a checked schema. It is immutable.
type plan struct {
	Schema
	fields            []column.Field
	aggregators       []*aggregate.Aggregator
	partition, rollup *calendar.Buckets
	// keyFields gives the field of each key, in the order that rows are sorted by.
	keyFields []int
}

// Positions among a plan's fields.
const (
	timeField = 0
	// partitionField is a first key that is not stored. It keeps a partition's rows together when
	// dimensions lead.
	partitionField = -1
)

func newPlan(s Schema) (*plan, error) {
	s.Dimensions, s.Metrics, s.Derived = slices.Clone(s.Dimensions), slices.Clone(s.Metrics), slices.Clone(s.Derived)
	p := &plan{Schema: s, fields: []column.Field{{Name: column.TimeName, Type: column.Type{Kind: column.Time}}}}
	for _, step := range []func() error{p.planTime, p.planExpressions, p.planDimensions, p.planMetrics, p.checkNames} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) planTime() (err error) {
	if p.rollup, err = calendar.Compile(p.Rollup); err != nil {
		return fmt.Errorf("rollup: %w", err)
	}
	if p.Partition.IsZero() {
		const dayMillis = 24 * 60 * 60 * 1000
		if p.Partition = query.Day.In(p.Rollup.Zone); p.rollup.Next(0) >= p.rollup.Floor(0)+dayMillis {
			p.Partition = p.Rollup
		}
	}
	if p.partition, err = calendar.Compile(p.Partition); err != nil {
		return fmt.Errorf("partition: %w", err)
	}
	return nil
}

func (p *plan) planExpressions() error {
	for _, derived := range p.Derived {
		if derived.IsZero() {
			return errors.New("a derived column has no expression")
		}
		if err := checkFormula(derived); err != nil {
			return fmt.Errorf("derived column %q: %w", derived.Name(), err)
		}
	}
	if err := checkFormula(p.Filter); err != nil {
		return fmt.Errorf("filter: %w", err)
	}
	return nil
}

func (p *plan) planDimensions() error {
	if p.Leading < 0 || p.Leading > len(p.Dimensions) {
		return fmt.Errorf("%d dimensions cannot lead, as there are %d", p.Leading, len(p.Dimensions))
	}
	for _, d := range p.Dimensions {
		if d.Kind != column.String && !d.Kind.Integral() && !d.Kind.Real() {
			return fmt.Errorf("dimension %q cannot be of kind %s: choose string, long, float, double, bool or time", d.Name, d.Kind)
		}
		p.keyFields = append(p.keyFields, len(p.fields))
		p.fields = append(p.fields, column.Field{Name: d.Name, Type: column.Type{Kind: d.Kind}})
	}
	if p.keyFields = slices.Insert(p.keyFields, p.Leading, timeField); p.Leading > 0 {
		p.keyFields = slices.Insert(p.keyFields, 0, partitionField)
	}
	return nil
}

func (p *plan) planMetrics() error {
	if !slices.Contains([]column.Hashing{column.HashUnknown, column.HashText, column.HashTyped, column.HashTypedUTF16}, p.Hashing) {
		return fmt.Errorf("hashing %q is neither %s nor %s", p.Hashing, column.HashText, column.HashTyped)
	}
	for _, metric := range p.Metrics {
		aggregator, err := p.bind(metric)
		if err != nil {
			return fmt.Errorf("metric %q: %w", metric.Name(), err)
		}
		p.aggregators = append(p.aggregators, aggregator)
		p.fields = append(p.fields, column.Field{Name: metric.Name(), Type: aggregator.State})
	}
	return nil
}

func (p *plan) bind(metric query.Expr) (*aggregate.Aggregator, error) {
	if err := metric.Check(); err != nil {
		return nil, err
	}
	call := aggregate.Call{Hashing: p.Hashing, Ingesting: true}
	for _, arg := range metric.Args {
		if err := checkFormula(arg); err != nil {
			return nil, err
		}
		call.Args = append(call.Args, column.Field{Name: arg.Name(), Type: column.Type{Kind: column.Mixed}})
	}
	if metric.Filter != nil {
		if err := checkFormula(*metric.Filter); err != nil {
			return nil, err
		}
	}
	return catalog.Bind(metric, call)
}

func (p *plan) checkNames() error {
	seen := map[string]bool{}
	for _, field := range p.fields {
		switch {
		case field.Name == "":
			return errors.New("a column needs a name")
		case seen[field.Name]:
			return fmt.Errorf("two columns are named %q", field.Name)
		}
		seen[field.Name] = true
	}
	return nil
}

func (p *plan) firstMetric() int { return 1 + len(p.Dimensions) }

func (p *plan) keyKinds() []column.Kind {
	kinds := make([]column.Kind, len(p.keyFields))
	for i, field := range p.keyFields {
		kinds[i] = p.fields[max(field, timeField)].Type.Kind
	}
	return kinds
}

// keysOf arranges the time and the dimensions, given in the order of fields, as keys. It fills
// partitions if they are one.
func (p *plan) keysOf(stored []*column.Vector, partitions *column.Buffer) []*column.Vector {
	keys := make([]*column.Vector, len(p.keyFields))
	for i, field := range p.keyFields {
		if field != partitionField {
			keys[i] = stored[field]
			continue
		}
		times := stored[timeField]
		keys[i] = partitions.Make(times.Type, times.Len)
		p.partition.FloorAll(keys[i].Longs, times.Longs[:times.Len])
	}
	return keys
}

// storedOf undoes keysOf, and adds the states.
func (p *plan) storedOf(r rows) []*column.Vector {
	stored := make([]*column.Vector, p.firstMetric(), len(p.fields))
	for i, field := range p.keyFields {
		if field != partitionField {
			stored[field] = r.keys[i]
		}
	}
	return append(stored, r.states...)
}

func (p *plan) partitionOf(at int64) query.Interval {
	return query.Interval{Start: p.partition.Floor(at), End: p.partition.Next(at)}
}
