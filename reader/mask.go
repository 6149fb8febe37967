package reader

import (
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// batchRows is the most rows in a batch: few enough for its vectors to stay in the level 2 cache.
const batchRows = 1 << 13

// mask is a set of rows between from and to. Its words start at the multiple of 64 at or below from.
type mask struct {
	from, to int
	words    []uint64
}

func (m *mask) base() int { return m.from &^ 63 }

// cover gives m a range, and leaves its words unspecified.
func (m *mask) cover(from, to int) {
	m.from, m.to = from, to
	m.words = column.Resize(m.words, (to-m.base()+63)/64)
}

// fill makes m every row of a range.
func (m *mask) fill(from, to int) {
	m.cover(from, to)
	kernel.Fill(m.words, ^uint64(0))
	m.trim()
}

// slice makes m the rows of other that lie in a part of its range.
func (m *mask) slice(other *mask, from, to int) {
	m.cover(from, to)
	copy(m.words, other.words[(m.base()-other.base())/64:])
	m.trim()
}

// none makes m empty, over the range of another.
func (m *mask) none(like *mask) {
	m.cover(like.from, like.to)
	clear(m.words)
}

func (m *mask) trim() {
	if len(m.words) == 0 {
		return
	}
	m.words[0] &= ^uint64(0) << (m.from & 63)
	m.words[len(m.words)-1] &= ^uint64(0) >> (-m.to & 63)
}

// and and andNot take a mask whose range covers m's.
func (m *mask) and(other *mask) {
	words := m.words
	for i, word := range other.wordsUnder(m)[:len(words)] {
		words[i] &= word
	}
}

func (m *mask) andNot(other *mask) {
	words := m.words
	for i, word := range other.wordsUnder(m)[:len(words)] {
		words[i] &^= word
	}
}

func (m *mask) wordsUnder(inner *mask) []uint64 {
	return m.words[(inner.base()-m.base())/64:][:len(inner.words)]
}

func (m *mask) isEmpty() bool { return m.first(m.from) == m.to }

func (m *mask) count() int {
	n := 0
	for _, word := range m.words {
		n += bits.OnesCount64(word)
	}
	return n
}

// countAbout estimates how many rows of a range m holds, from a sample of its words.
func (m *mask) countAbout(from, to int) int {
	const probes = 32
	words := m.words[(from-m.base())>>6 : (to-m.base()+63)>>6]
	// An odd step does not fall in with a pattern whose length is a power of two.
	held, seen := 0, 0
	for i := 0; i < len(words); i += len(words)/probes | 1 {
		held, seen = held+bits.OnesCount64(words[i]), seen+1
	}
	return held * len(words) / seen
}

// remove takes out the rows from from up to to.
func (m *mask) remove(from, to int) {
	inner, outer := min(to, (from+63)&^63), max(from, to&^63)
	m.moveRange(nil, from, inner)
	m.moveRange(nil, outer, to)
	if inner < outer {
		clear(m.words[(inner-m.base())>>6 : (outer-m.base())>>6])
	}
}

// bit returns 1 if m holds the row, and otherwise 0.
func (m *mask) bit(row uint32) int {
	return int(m.words[(int(row)-m.base())>>6] >> (row & 63) & 1)
}

func (m *mask) add(row int) { m.words[(row-m.base())>>6] |= 1 << (row & 63) }

// moveRange takes out the rows from from up to to, and adds them to another mask of m's range, unless that is nil.
func (m *mask) moveRange(into *mask, from, to int) {
	for row := from; row < to; row = row&^63 + 64 {
		i, covered := (row-m.base())>>6, ^uint64(0)<<(row&63)
		if to < row&^63+64 {
			covered &= ^uint64(0) >> (-to & 63)
		}
		if into != nil {
			into.words[i] |= m.words[i] & covered
		}
		m.words[i] &^= covered
	}
}

// next returns the first row at or after this one that m holds or, with flip all ones, lacks.
// It returns limit when there is none below it.
func (m *mask) next(row, limit int, flip uint64) int {
	if row >= limit {
		return limit
	}
	words := m.words[(row-m.base())>>6 : (limit-m.base()+63)>>6]
	if word := (words[0] ^ flip) >> (row & 63); word != 0 {
		return min(limit, row+bits.TrailingZeros64(word))
	}
	i := 1
	for i+4 <= len(words) && (words[i]^flip)|(words[i+1]^flip)|(words[i+2]^flip)|(words[i+3]^flip) == 0 {
		i += 4
	}
	for ; i < len(words); i++ {
		if words[i] != flip {
			return min(limit, row&^63+64*i+bits.TrailingZeros64(words[i]^flip))
		}
	}
	return limit
}

// first returns the first row held at or after this one, or m.to.
func (m *mask) first(row int) int { return m.next(row, m.to, 0) }

// last returns the last row of a mask that is not empty.
func (m *mask) last() int {
	i := len(m.words) - 1
	for m.words[i] == 0 {
		i--
	}
	return m.base() + 64*i + bits.Len64(m.words[i]) - 1
}

// rowRuns is the runs of a mask, if they are few, as a filter on a leading dimension leaves them.
type rowRuns struct {
	few  bool
	n    int
	runs [8]rowRun
}

type rowRun struct{ from, to int }

func (r *rowRuns) find(m *mask, from, to int) {
	from = m.next(from, to, 0)
	for r.n = 0; from < to && r.n < len(r.runs); r.n++ {
		end := m.next(from, to, ^uint64(0))
		r.runs[r.n], from = rowRun{from, end}, m.next(end, to, 0)
	}
	r.few = from == to
}

func (r *rowRuns) all() []rowRun { return r.runs[:r.n] }

// picker cuts a mask into batches.
type picker struct {
	rows []uint32
}

// minRun is the shortest run of rows that is worth a contiguous batch of its own.
const minRun = 512

// next returns the first batch of m's rows from from up to to, valid until the next call. The batch
// is empty when there are none, and the one after it starts at its To.
func (p *picker) next(m *mask, from, to int) column.Selection {
	from = m.next(from, to, 0)
	// Ending runs on a multiple of the batch size keeps later ones aligned with the columns' blocks.
	end := min(to, from&^(batchRows-1)+batchRows)
	if run := m.next(from, end, ^uint64(0)); run == end || run-from >= minRun {
		return column.Selection{From: from, To: run}
	}
	p.rows = column.Resize(p.rows, batchRows)
	base := from &^ 63
	n, _ := kernel.Positions(p.rows, m.words[(base-m.base())>>6:(to-m.base()+63)>>6], uint32(base))
	rows := p.rows[:n]
	// The first and last words may reach outside the range.
	for int(rows[0]) < from {
		rows = rows[1:]
	}
	for int(rows[len(rows)-1]) >= to {
		rows = rows[:len(rows)-1]
	}
	return picked(rows)
}

// picked selects one or more rows, which ascend.
func picked(rows []uint32) column.Selection {
	return column.Selection{From: int(rows[0]), To: int(rows[len(rows)-1]) + 1, Picked: rows}
}

// each visits the batches of m's rows from from up to to.
func (p *picker) each(m *mask, from, to int, visit func(column.Selection) error) error {
	for from < to {
		rows := p.next(m, from, to)
		if rows.Len() == 0 {
			break
		}
		if err := visit(rows); err != nil {
			return err
		}
		from = rows.To
	}
	return nil
}
