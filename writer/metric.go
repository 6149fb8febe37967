package writer

import (
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/query"
)

// metric lifts one metric's values to states.
type metric struct {
	name       string
	aggregator *aggregate.Aggregator
	lift       aggregate.Lifter
	args       []*formula
	vectors    []*column.Vector
	spellings  column.Spellings // in the batches that were accepted

	filter    *formula
	filtered  subset
	positions []uint32
	buffer    column.Buffer
}

func newMetric(call query.Expr, aggregator *aggregate.Aggregator) *metric {
	m := &metric{name: call.Name(), aggregator: aggregator, lift: aggregator.NewLifter(), vectors: make([]*column.Vector, len(call.Args))}
	for _, arg := range call.Args {
		m.args = append(m.args, newFormula(arg))
	}
	if call.Filter != nil && !call.Filter.IsZero() {
		m.filter = newFormula(*call.Filter)
	}
	return m
}

// forget follows a refused batch, whose spellings the lifter would go on reporting.
func (m *metric) forget() { m.lift = m.aggregator.NewLifter() }

func (m *metric) liftEvents(batch *column.Batch) (*column.Vector, error) {
	if m.filter == nil {
		return m.liftAll(batch)
	}
	passed, err := m.filter.test(batch)
	switch {
	case err != nil:
		return nil, inColumn(err, m.name)
	case len(passed) == 0:
		return m.buffer.AllNull(m.aggregator.State, batch.Len), nil
	}
	states, err := m.liftAll(m.filtered.keep(batch, passed))
	if err != nil || len(passed) == batch.Len {
		return states, m.filtered.restore(err)
	}
	return m.spread(states, passed, batch.Len)
}

func (m *metric) liftAll(batch *column.Batch) (_ *column.Vector, err error) {
	for i, arg := range m.args {
		if m.vectors[i], err = arg.eval(batch); err != nil {
			return nil, inColumn(err, m.name)
		}
	}
	states, err := m.lift(m.vectors, batch.Len)
	if err != nil {
		return nil, inColumn(err, m.source())
	}
	return states, nil
}

// source names the column to blame for a bad value.
func (m *metric) source() string {
	if len(m.args) == 0 {
		return m.name
	}
	return m.args[0].expr.Name()
}

// spread returns n states: those given at their rows, and the empty one elsewhere.
func (m *metric) spread(states *column.Vector, rows []uint32, n int) (*column.Vector, error) {
	padded, err := column.Concat(states.Type, m.buffer.AllNull(states.Type, 1), states)
	if err != nil {
		return nil, err
	}
	m.positions = column.Resize(m.positions, n)
	clear(m.positions)
	for i, row := range rows {
		m.positions[row] = uint32(i + 1)
	}
	return m.buffer.Gather(padded, m.positions), nil
}

// liftStates checks states that were finished elsewhere.
func (m *metric) liftStates(batch *column.Batch) (_ *column.Vector, err error) {
	states, want := batch.Column(m.name), m.aggregator.State
	switch kind := states.Type.Kind; {
	case kind == column.Null:
		return m.buffer.AllNull(want, batch.Len), nil
	case (kind == column.Sketch) != (want.Kind == column.Sketch):
		err = fmt.Errorf("it holds a %s, not a %s", states.Type, want)
	case want.Stamped:
		states, err = m.lift([]*column.Vector{states, batch.Column(column.TimeName)}, batch.Len)
	case kind == column.Sketch:
		states, err = m.lift([]*column.Vector{states}, batch.Len)
	default:
		states, err = m.buffer.Convert(states, want.Kind, true)
	}
	return states, inColumn(err, m.name)
}
