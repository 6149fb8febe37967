package reader

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/segment"
)

// feeder picks out the rows that one metric needs, by its own filter and gates, and lifts them to states.
type feeder struct {
	metric *metric
	view   *view
	args   []*column.Vector
	lift   aggregate.Lifter

	limits  *aggregate.Limits
	byGroup []byte // limits, extended to every group so far

	// rows is the piece's rows that pass the metric's filter, and gates has a byte for each from rows.base().
	rows     *mask
	filtered mask
	gates    []byte
	// gated is the column that the gates are of.
	gated     *segment.Column
	gatedType column.Type

	keptRows, keptGroups []uint32
	joiner               joiner
}

func newFeeder(m *metric, s *scope) *feeder {
	f := &feeder{metric: m, view: newView(s, m.args), args: make([]*column.Vector, m.argCount), lift: m.NewLifter()}
	f.gatedType, _ = s.find(m.gated)
	return f
}

func (f *feeder) setLimits(limits *aggregate.Limits) { f.limits, f.byGroup = limits, f.byGroup[:0] }

// enter moves to a piece, given the rows that pass the query's filter.
func (f *feeder) enter(n *narrower, p part, rows *mask) error {
	f.rows, f.gates = rows, nil
	f.joiner.enter(nil, false)
	if f.metric.filter != nil {
		f.rows = &f.filtered
		f.filtered.slice(rows, rows.from, rows.to)
		if err := n.narrow(f.metric.filter, p, f.rows); err != nil {
			return err
		}
	}
	if f.metric.gated == "" || p.seg == nil {
		return nil
	}
	stored, err := f.view.scope.storedColumn(p.seg, f.metric.gated)
	if f.joiner.enter(stored, f.metric.Joins); stored != nil && f.limits != nil {
		f.gated = stored
		f.gates, err = stored.Gates(rows.base(), rows.to)
	}
	return err
}

// sieveMask sets out to the rows from from up to to whose gates are within a limit.
func (f *feeder) sieveMask(out *mask, from, to int, limit byte) {
	out.slice(f.rows, from, to)
	if f.gates != nil && limit != aggregate.Open {
		kernel.KeepAtMost(out.words, f.gates[out.base()-f.rows.base():to-f.rows.base()], limit)
	}
}

// sieveBatch returns the rows of a batch that can change their groups, and those groups.
func (f *feeder) sieveBatch(batch column.Selection, groups aggregate.Groups) (column.Selection, aggregate.Groups) {
	if f.gates == nil && f.metric.filter == nil {
		return batch, groups
	}
	n := batch.Len()
	f.keptRows, f.keptGroups = column.Resize(f.keptRows, n), column.Resize(f.keptGroups, n)
	if groups.IDs == nil {
		groups.IDs = f.keptGroups
		for i := range groups.IDs {
			groups.IDs[i] = groups.Only
		}
	}
	if f.metric.filter != nil {
		kept := 0
		for i, group := range groups.IDs[:n] {
			row := uint32(batch.At(i))
			f.keptRows[kept], f.keptGroups[kept] = row, group
			kept += f.rows.bit(row)
		}
		batch, groups = f.kept(batch, groups, kept)
	}
	if f.gates != nil {
		for group := len(f.byGroup); group < groups.Count; group++ {
			f.byGroup = append(f.byGroup, f.limits.Of(uint32(group)))
		}
		batch, groups = f.kept(batch, groups, f.passGates(batch, groups.IDs))
	}
	return batch, groups
}

// kept returns the first n of keptRows and keptGroups. A batch that lost no row stays as it was,
// since a contiguous one reads fastest.
func (f *feeder) kept(batch column.Selection, groups aggregate.Groups, n int) (column.Selection, aggregate.Groups) {
	if n < batch.Len() {
		batch.Picked, groups.IDs = f.keptRows[:n], f.keptGroups[:n]
	}
	return batch, groups
}

// passGates keeps the rows whose gate is within their group's limit, and returns how many.
func (f *feeder) passGates(batch column.Selection, groups []uint32) (kept int) {
	rows, keptGroups, limits := f.keptRows, f.keptGroups, f.byGroup
	if batch.Picked == nil {
		return kernel.PassGates(rows, keptGroups, groups, f.gates[batch.From-f.rows.base():][:batch.Len()], limits, uint32(batch.From))
	}
	gates, base := f.gates, uint32(f.rows.base())
	for i, row := range batch.Picked {
		group := groups[i]
		rows[kept], keptGroups[kept] = row, group
		kept += kernel.AtMost(gates[row-base], limits[group])
	}
	return kept
}

func (f *feeder) states(p part, batch column.Selection) (*column.Vector, error) {
	f.view.start(p, batch)
	if err := f.view.evalAll(f.args); err != nil {
		return nil, err
	}
	states, err := f.lift(f.args, batch.Len())
	return states, withoutRow(err)
}
