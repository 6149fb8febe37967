package writer

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// intake turns a batch into keys and states. It does all that can find fault with a batch, and
// changes nothing but its own buffers, so a refusal leaves the writer as it was.
type intake struct {
	plan *plan
	// inputs are the columns of a batch of events, and stored those of a batch of states.
	inputs, required, stored []string

	derived          []*formula
	filter           *formula
	filtered, inTime subset
	clock            clock
	dimensions       []dimension
	metrics          []*metric
	partitions       column.Buffer
}

func newIntake(p *plan, intervals []query.Interval) *intake {
	in := &intake{plan: p, clock: newClock(p, intervals), dimensions: make([]dimension, len(p.Dimensions))}
	in.inputs = append([]string{column.TimeName}, p.Inputs()...)
	for _, field := range p.fields {
		in.stored = append(in.stored, field.Name)
	}
	in.required = []string{column.TimeName}
	for i, call := range p.Metrics {
		in.metrics, in.required = append(in.metrics, newMetric(call, p.aggregators[i])), append(in.required, call.Columns()...)
	}
	for _, derived := range p.Derived {
		in.derived = append(in.derived, newFormula(derived))
		in.required = slices.DeleteFunc(in.required, func(name string) bool { return name == derived.Name() })
	}
	if !p.Filter.IsZero() {
		in.filter = newFormula(p.Filter)
	}
	return in
}

// events returns rows that live until the next call, and no longer than the batch.
func (in *intake) events(from *column.Batch) (rows, error) {
	batch, err := take(from, in.inputs, in.required)
	if err != nil {
		return rows{}, err
	}
	for _, derived := range in.derived {
		v, err := derived.eval(batch)
		if err != nil {
			return rows{}, inColumn(err, derived.expr.Name())
		}
		put(batch, derived.expr.Name(), v)
	}
	if in.filter != nil {
		passed, err := in.filter.test(batch)
		if err != nil {
			return rows{}, fmt.Errorf("filter: %w", err)
		}
		batch = in.filtered.keep(batch, passed)
	}
	r, err := in.convert(batch, (*metric).liftEvents)
	return r, in.filtered.restore(err)
}

// states is events for rows that are already aggregated.
func (in *intake) states(from *column.Batch) (rows, error) {
	batch, err := take(from, in.stored, in.stored[:1])
	if err != nil {
		return rows{}, err
	}
	return in.convert(batch, (*metric).liftStates)
}

type liftFunc func(*metric, *column.Batch) (*column.Vector, error)

func (in *intake) convert(batch *column.Batch, lift liftFunc) (rows, error) {
	times, err := in.clock.read(batch.Column(column.TimeName))
	if err != nil {
		return rows{}, inColumn(err, column.TimeName)
	}
	put(batch, column.TimeName, times)
	if in.clock.limited {
		batch = in.inTime.keep(batch, in.clock.within(times))
	}
	if batch.Len == 0 {
		return rows{}, nil
	}
	r, err := in.convertColumns(batch, lift)
	if err != nil {
		for _, m := range in.metrics {
			m.forget()
		}
		return rows{}, in.inTime.restore(err)
	}
	return r, nil
}

func (in *intake) convertColumns(batch *column.Batch, lift liftFunc) (_ rows, err error) {
	stored := make([]*column.Vector, len(in.plan.fields))
	stored[timeField] = in.clock.truncate(batch.Column(column.TimeName))
	for i, d := range in.plan.Dimensions {
		if stored[1+i], err = in.dimensions[i].convert(batch.Column(d.Name), d.Kind); err != nil {
			return rows{}, inColumn(err, d.Name)
		}
	}
	states := stored[in.plan.firstMetric():]
	for i, m := range in.metrics {
		if states[i], err = lift(m, batch); err == nil {
			err = CheckSpellings(m.name, m.spellings|states[i].Type.Sketch.Spellings)
		}
		if err != nil {
			return rows{}, err
		}
	}
	return rows{keys: in.plan.keysOf(stored, &in.partitions), states: states, n: batch.Len}, nil
}

// accept notes what the last rows have added to the columns' types.
func (in *intake) accept(r rows) {
	for i, states := range r.states {
		in.metrics[i].spellings |= states.Type.Sketch.Spellings
	}
}

// fields returns the stored columns, with the spellings of the ids so far.
func (in *intake) fields() []column.Field {
	fields := slices.Clone(in.plan.fields)
	for i, m := range in.metrics {
		fields[in.plan.firstMetric()+i].Type.Sketch.Spellings |= m.spellings
	}
	return fields
}
