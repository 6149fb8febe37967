package reader

import (
	"cmp"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// piece is a range of one part's rows.
type piece struct {
	part
	from, to int
	// inIntervals says that every row lies in the query's intervals.
	inIntervals bool
	// kept, unless nil, remembers the rows that pass from one pass to the next.
	kept *selected
}

// morsel is what a worker takes at a time.
type morsel []piece

// Morsels are weighed in rows, with four sketch entries to a row. They depend on the layout and the
// query but not on the workers, which is what makes float sums repeat exactly.
const (
	morselWeight = 1 << 17
	// maxMorsels bounds the cost of merging ordered aggregators, which is morsels times groups.
	maxMorsels = 256
)

// piecesOf returns the rows that may lie in the query's intervals, in order of the segments' times.
func (p *Plan) piecesOf(segments []*segment.Segment) ([]piece, error) {
	segments = slices.DeleteFunc(slices.Clone(segments), func(seg *segment.Segment) bool {
		return seg.Rows() == 0 || !p.Reads(seg.Span())
	})
	slices.SortStableFunc(segments, func(a, b *segment.Segment) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	if err := p.checkRollups(segments); err != nil {
		return nil, err
	}
	pieces := make([]piece, 0, len(segments))
	for _, seg := range segments {
		err := seg.Guard(func() (err error) {
			pieces, err = p.appendPieces(pieces, seg)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

func (p *Plan) appendPieces(pieces []piece, seg *segment.Segment) ([]piece, error) {
	covered := slices.ContainsFunc(p.intervals, func(i query.Interval) bool { return i.Covers(seg.Span()) })
	if !seg.TimeSorted() {
		pc, err := trimByLeading(piece{part: part{seg: seg}, to: seg.Rows(), inIntervals: covered}, p.visible)
		// The span of stored times ignores the filter. A whole segment's is in its footer.
		if err == nil && (!p.needsSpan() || covered && p.visible == nil) {
			pc, err = trimByLeading(pc, p.filter)
		}
		return append(pieces, pc), err
	}
	if covered {
		return append(pieces, piece{part: part{seg: seg}, to: seg.Rows(), inIntervals: true}), nil
	}
	for _, interval := range intersect(p.intervals, []query.Interval{seg.Span()}) {
		from, err := seg.SearchTime(interval.Start)
		if err != nil {
			return nil, err
		}
		to, err := seg.SearchTime(interval.End)
		if err != nil {
			return nil, err
		}
		if from < to {
			pieces = append(pieces, piece{part: part{seg: seg}, from: from, to: to, inIntervals: true})
		}
	}
	return pieces, nil
}

// entriesIn returns about how many entries a sketch column has in a piece.
func entriesIn(pc piece, name string) int64 {
	stored := pc.seg.Column(name)
	if stored == nil || stored.Type().Kind != column.Sketch {
		return 0
	}
	return int64(float64(stored.Entries()) * float64(pc.to-pc.from) / float64(pc.seg.Rows()))
}

// sketchColumns returns the sketch columns that the query reads.
func (p *Plan) sketchColumns() []string {
	var names []string
	for _, e := range slices.Concat(allExprs(p.query), p.listing.exprs()) {
		for _, name := range e.Columns() {
			if t, _ := p.input.find(name); t.Kind == column.Sketch && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// morselsOf splits and joins pieces into morsels of about equal weight: at most limit, unless that is 0.
func (p *Plan) morselsOf(pieces []piece, limit int64) []morsel {
	sketches := p.sketchColumns()
	weights, total := make([]int64, len(pieces)), int64(0)
	for i, pc := range pieces {
		weights[i] = int64(pc.to - pc.from)
		for _, name := range sketches {
			weights[i] += entriesIn(pc, name) / 4
		}
		total += weights[i]
	}
	target := int64(morselWeight)
	if limit > 0 {
		target = max(target, total/limit)
	}
	var morsels []morsel
	filled := target
	for i, pc := range pieces {
		cuts := int((weights[i] + target - 1) / target)
		step := (pc.to - pc.from + cuts - 1) / cuts
		if step > batchRows {
			step = (step + batchRows - 1) &^ (batchRows - 1)
		}
		for from := pc.from; from < pc.to; from += step {
			if 2*filled >= target {
				morsels, filled = append(morsels, nil), 0
			}
			cut := pc
			cut.from, cut.to = from, min(pc.to, from+step)
			morsels[len(morsels)-1] = append(morsels[len(morsels)-1], cut)
			filled += weights[i] / int64(cuts)
		}
	}
	return morsels
}
