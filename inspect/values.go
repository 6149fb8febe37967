package inspect

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/celltext"
)

// MaxNumbers is the most distinct values that are counted in a dimension of numbers.
const MaxNumbers = 100_000

const topValues = 5

// Values sums up what a column holds.
type Values struct {
	// Nulls and Lists count the rows that have no value, and several.
	Nulls int64 `json:"nulls"`
	Lists int64 `json:"lists,omitzero"`
	// Cardinality leaves null out. It and Top are those of text, and of a dimension of up to MaxNumbers numbers.
	Cardinality int   `json:"cardinality,omitzero"`
	Top         []Top `json:"top,omitzero"`
	// Min and Max are those of numbers and times, as text.
	Min      string    `json:"min,omitzero"`
	Max      string    `json:"max,omitzero"`
	Sketches *Sketches `json:"sketches,omitzero"`
}

// Top is one of the commonest values, and how often it occurs.
type Top struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// Sketches describes the rows of a sketch column.
type Sketches struct {
	// Modes counts the rows in each Sketch.Mode.
	Modes     map[string]int64 `json:"modes"`
	Estimates Spread           `json:"estimates"`
	// Bytes are those of each row's entries, before a segment packs them.
	Bytes Spread `json:"bytes"`
}

// Spread shows how a whole number varies among rows.
type Spread struct {
	Min    int64 `json:"min"`
	Median int64 `json:"median"`
	P90    int64 `json:"p90"`
	P99    int64 `json:"p99"`
	Max    int64 `json:"max"`
}

// tally gathers Values from vectors that share one dictionary, of distinct values.
type tally struct {
	values Values
	kind   column.Kind

	dictionary *column.Dictionary
	byCode     []int64
	// byNumber is nil when numbers are not counted. There and in least and most, a real is its order bits.
	byNumber    map[int64]int64
	least, most int64

	modes            map[string]int64
	estimates, sizes map[int64]int64
}

func newTally(countNumbers bool) *tally {
	t := &tally{least: math.MaxInt64, most: math.MinInt64, modes: map[string]int64{}, estimates: map[int64]int64{}, sizes: map[int64]int64{}}
	if countNumbers {
		t.byNumber = map[int64]int64{}
	}
	return t
}

func (t *tally) add(ctx context.Context, v *column.Vector) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if t.kind = v.Type.Kind; t.kind == column.Sketch {
		return t.addSketches(v)
	}
	for row := range v.Len {
		if from, to := v.Span(row); celltext.IsNull(v, row) {
			t.values.Nulls++
		} else if to-from > 1 {
			t.values.Lists++
		}
	}
	if t.kind == column.String && t.dictionary == nil {
		t.dictionary, t.byCode = v.Dict, make([]int64, v.Dict.Len())
	}
	for at := range v.Values() {
		switch {
		case v.IsNull(at):
		case t.kind == column.String:
			t.byCode[v.Codes[at]]++
		case t.kind.Real():
			t.addNumber(column.OrderBits(v.Doubles[at]))
		default:
			t.addNumber(v.Longs[at])
		}
	}
	return nil
}

func (t *tally) addNumber(n int64) {
	if t.least, t.most = min(t.least, n), max(t.most, n); t.byNumber == nil {
		return
	}
	if t.byNumber[n]++; len(t.byNumber) > MaxNumbers {
		t.byNumber = nil
	}
}

func (t *tally) addSketches(v *column.Vector) error {
	entryBytes := int64(v.Type.Sketch.EntryBytes + 8*v.Type.Sketch.Width)
	for row := range v.Len {
		value, err := catalog.Value(v, row)
		if err != nil {
			return err
		}
		sketch := value.(ogham.Sketch)
		t.modes[modeOf(sketch)]++
		t.estimates[int64(math.Round(min(sketch.Estimate(), 1<<62)))]++
		t.sizes[int64(v.Entries.Ends[row]-v.Entries.Starts[row])*entryBytes]++
	}
	return nil
}

// finish copies what it needs of the dictionary, which may lie in a mapping.
func (t *tally) finish() {
	if len(t.modes) > 0 {
		t.values.Sketches = &Sketches{t.modes, spreadOf(t.estimates), spreadOf(t.sizes)}
	}
	if t.least <= t.most {
		t.values.Min, t.values.Max = t.spell(t.least), t.spell(t.most)
	}
	for code, count := range t.byCode {
		t.rank(int64(code), count)
	}
	for _, n := range slices.Sorted(maps.Keys(t.byNumber)) {
		t.rank(n, t.byNumber[n])
	}
}

// rank takes values in ascending order, so the lower wins a tie.
func (t *tally) rank(key, count int64) {
	if count == 0 {
		return
	}
	t.values.Cardinality++
	top := t.values.Top
	at := len(top)
	for at > 0 && top[at-1].Count < count {
		at--
	}
	if at < topValues {
		t.values.Top = slices.Insert(top, at, Top{t.spell(key), count})[:min(len(top)+1, topValues)]
	}
}

func (t *tally) spell(key int64) string {
	v := &column.Vector{
		Type: column.Type{Kind: t.kind}, Len: 1,
		Longs: []int64{key}, Doubles: []float64{column.FromOrderBits(key)}, Codes: []uint32{uint32(key)}, Dict: t.dictionary,
	}
	return string(celltext.Append(nil, v, 0, nil))
}

// spreadOf takes the number of rows that have each value.
func spreadOf(rows map[int64]int64) Spread {
	values, total := slices.Sorted(maps.Keys(rows)), int64(0)
	for _, n := range rows {
		total += n
	}
	at := func(percent int64) int64 {
		i := 0
		for seen := rows[values[0]]; 100*seen < percent*total; seen += rows[values[i]] {
			i++
		}
		return values[i]
	}
	return Spread{at(0), at(50), at(90), at(99), at(100)}
}
