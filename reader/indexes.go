package reader

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/segment"
)

// codeRange is the dictionary codes from from up to to.
type codeRange struct{ from, to int }

// codeMatch answers one leaf from the bitmaps of a string column. It tests the dictionary once a segment.
type codeMatch struct {
	stored *segment.Column
	usable bool
	// The passing rows are those under the codes or, if exclude, all the others.
	codes   []codeRange
	count   int
	exclude bool
}

const (
	// rowsPerBitmap is how many rows can be tested in the time that it takes to open one bitmap.
	rowsPerBitmap = 32
	// fewBitmaps cost less to open than the rows do to count.
	fewBitmaps = 4
)

// narrow removes from m the rows that fail the leaf, if the index is the quicker way. marked is
// an empty mask over the same range, and stays empty when narrow declines.
func (c *codeMatch) narrow(l *leaf, stored *segment.Column, m, marked *mask) (done bool, err error) {
	if c.stored != stored {
		if err := c.match(l, stored); err != nil {
			return false, err
		}
	}
	if !c.usable || c.count > fewBitmaps && c.count > m.count()/rowsPerBitmap {
		return false, nil
	}
	for _, codes := range c.codes {
		if err := stored.MarkRows(marked.words, m.base(), codes.from, codes.to); err != nil {
			return false, err
		}
	}
	if c.exclude {
		m.andNot(marked)
	} else {
		m.and(marked)
	}
	return true, nil
}

func (c *codeMatch) match(l *leaf, stored *segment.Column) error {
	*c = codeMatch{}
	if !stored.Indexed() || stored.HasLists() && !l.testsEachValue() {
		c.stored = stored
		return nil
	}
	var t truths
	found, err := t.search(l, stored)
	if err == nil && !found {
		found, err = t.evaluate(l, stored)
	}
	if err != nil {
		return err
	}
	// A list fails only if every one of its values does, so a negation is all rows but the others.
	c.stored, c.usable, c.codes = stored, found, t.holds
	if l.negated {
		c.codes, c.exclude = complement(t.fails, stored.Cardinality()), true
	}
	if others := complement(c.codes, stored.Cardinality()); !stored.HasLists() && codesIn(others) < codesIn(c.codes) {
		c.codes, c.exclude = others, !c.exclude
	}
	c.count = codesIn(c.codes)
	return nil
}

// truths holds the codes for which a test is true and those for which it is false, in order.
type truths struct {
	holds, fails []codeRange
}

// search finds the truths of a comparison with strings by searching the dictionary.
func (t *truths) search(l *leaf, stored *segment.Column) (found bool, err error) {
	comparisons, ok := stringComparisons(l)
	if !ok {
		return false, nil
	}
	values := codeRange{0, stored.Cardinality()}
	if stored.HasNulls() {
		values.from = 1
	}
	for _, test := range comparisons {
		codes := values
		if test.low != nil {
			if codes.from, err = edge(stored, test.low.(string), test.lowOpen); err != nil {
				return false, err
			}
		}
		if test.high != nil {
			if codes.to, err = edge(stored, test.high.(string), !test.highOpen); err != nil {
				return false, err
			}
		}
		if codes.from < codes.to {
			t.holds = append(t.holds, codes)
		}
	}
	slices.SortFunc(t.holds, func(a, b codeRange) int { return a.from - b.from })
	t.holds = slices.Compact(t.holds)
	t.fails = complement(slices.Concat([]codeRange{{0, values.from}}, t.holds), values.to)
	return true, nil
}

// edge returns the first code at a value or, if after, beyond it.
func edge(stored *segment.Column, value string, after bool) (int, error) {
	code, found, err := stored.Search(value)
	if found && after {
		code++
	}
	return code, err
}

// maxSearches is where testing a whole dictionary becomes cheaper than searching it for each item of a list.
const maxSearches = 64

// stringComparisons returns comparisons with strings, one of which is true exactly when the leaf's test is.
func stringComparisons(l *leaf) ([]comparison, bool) {
	var tests []comparison
	if test, ok := comparisonOf(l.test); ok {
		tests = append(tests, test)
	} else if l.test.Op == "in" && l.testsEachValue() {
		items, _ := l.test.Args[1].Value.([]any)
		if len(items) > maxSearches || slices.Contains(items, nil) {
			return nil, false
		}
		for _, item := range items {
			tests = append(tests, comparison{low: item, high: item})
		}
	}
	for _, test := range tests {
		for _, end := range []any{test.low, test.high} {
			if _, isString := end.(string); end != nil && !isString {
				return nil, false
			}
		}
	}
	return tests, len(tests) > 0
}

// evaluate finds the truths by testing every value of the dictionary.
func (t *truths) evaluate(l *leaf, stored *segment.Column) (found bool, err error) {
	var cursor segment.Cursor
	cursor.Reset(stored)
	dict, err := cursor.Dictionary()
	if err != nil {
		return false, err
	}
	// The copy is not stable, so the evaluator keeps no results for values that come only once.
	once := *dict
	once.Stable = false
	values := &column.Vector{Type: column.Type{Kind: column.String}, Dict: &once}
	batch := new(column.Batch).Add(l.column, values)
	evaluator := l.program.NewEvaluator()
	var passed []uint32
	for from := 0; from < dict.Len(); from += batchRows {
		batch.Len = min(batchRows, dict.Len()-from)
		values.Len, values.Nulls = batch.Len, nil
		values.Codes = appendRows(values.Codes[:0], column.Selection{From: from, To: from + batch.Len})
		if from == 0 && stored.HasNulls() {
			values.Nulls = make([]bool, batch.Len)
			values.Nulls[0] = true
		}
		evaluator.Start(expr.BatchSource(batch))
		for i, codes := range []*[]codeRange{&t.holds, &t.fails} {
			result, err := evaluator.Eval(i)
			if err != nil {
				// The value at fault may be in no row that the query reads, so the rows must be tested.
				return false, nil
			}
			passed = expr.True(result, passed[:0])
			for _, position := range passed {
				*codes = appendCode(*codes, from+int(position))
			}
		}
	}
	return true, nil
}

func appendCode(ranges []codeRange, code int) []codeRange {
	if last := len(ranges) - 1; last >= 0 && ranges[last].to == code {
		ranges[last].to++
		return ranges
	}
	return append(ranges, codeRange{code, code + 1})
}

// complement returns the codes below end that are in none of the ranges.
func complement(ranges []codeRange, end int) []codeRange {
	var others []codeRange
	from := 0
	for _, codes := range append(slices.Clip(ranges), codeRange{end, end}) {
		if from < codes.from {
			others = append(others, codeRange{from, codes.from})
		}
		from = max(from, codes.to)
	}
	return others
}

func codesIn(ranges []codeRange) int {
	n := 0
	for _, codes := range ranges {
		n += codes.to - codes.from
	}
	return n
}
