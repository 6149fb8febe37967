package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	_ "time/tzdata"

	"github.com/ogham/ogham/query"
)

// key gives an event's groups, as the engine takes it and as plain Go.
type key struct {
	expr   query.Expr
	values func(event) []any
}

func dayIn(zone string) key {
	location, err := time.LoadLocation(zone)
	if err != nil {
		panic(err)
	}
	return key{query.Bucket(query.Day.In(zone)), func(e event) []any {
		year, month, day := time.UnixMilli(e.time).In(location).Date()
		return []any{time.Date(year, month, day, 0, 0, 0, 0, location).UnixMilli()}
	}}
}

func randomKey(random *rand.Rand) key {
	name := oneOf(random, "kind", "tags", "plan", "n", "x")
	field := key{query.Col(name), func(e event) []any { return e.values(name) }}
	const origin = 2 * hour
	return oneOf(random, field, field, field, field, dayIn("UTC"), dayIn("America/New_York"),
		key{query.Bucket(query.Hours(7).From(origin)), func(e event) []any { return []any{e.time - (e.time-origin)%(7*hour)} }},
		key{query.Call("upper", query.Col("kind")), func(e event) []any {
			if kind, ok := e.fields["kind"].(string); ok {
				return []any{strings.ToUpper(kind)}
			}
			return []any{nil}
		}},
	)
}

// question is an aggregating query, with what it takes to answer it naively.
type question struct {
	intervals []query.Interval
	where     filter
	keys      []key
	measures  []measure
	// atLeast, unless 0, keeps the groups with that many events.
	atLeast int
	// orderBy is the position of an output, or -1.
	orderBy, offset, limit int
	descending             bool
}

func randomQuestion(random *rand.Rand) question {
	q := question{where: everything, orderBy: -1, atLeast: oneOf(random, 0, 0, 3), offset: oneOf(random, 0, 0, 0, 2), limit: oneOf(random, 1, 5, 1_000_000, 1_000_000)}
	for range oneOf(random, 0, 0, 1, 2) {
		q.intervals = append(q.intervals, randomInterval(random))
	}
	if random.IntN(3) > 0 {
		q.where = randomFilter(random, 2)
	}
	for range oneOf(random, 0, 1, 1, 2, 3) {
		k := randomKey(random)
		if !slices.ContainsFunc(q.keys, func(other key) bool { return other.expr.String() == k.expr.String() }) {
			q.keys = append(q.keys, k)
		}
	}
	for range 1 + random.IntN(3) {
		m, scalar := randomMeasure(random)
		if scalar && random.IntN(2) == 0 {
			q.orderBy, q.descending = len(q.keys)+len(q.measures), random.IntN(3) > 0
		}
		q.measures = append(q.measures, m)
	}
	return q
}

func outputName(i int) string { return fmt.Sprint("c", i) }

func (q question) query() query.Query {
	built := query.From(table).During(q.intervals...).Where(q.where.expr).Offset(q.offset).Limit(q.limit)
	for i, k := range q.keys {
		built = built.GroupBy(k.expr.As(outputName(i)))
	}
	for i, m := range q.measures {
		built = built.Select(m.expr.As(outputName(len(q.keys) + i)))
	}
	if q.atLeast > 0 {
		built = built.Having(query.Ge(query.Sum("events"), q.atLeast))
	}
	if q.orderBy >= 0 {
		built = built.OrderBy(query.Order{By: query.Col(outputName(q.orderBy)), Descending: q.descending})
	}
	return built
}

func (q question) reads(e event) bool {
	within := func(i query.Interval) bool { return i.Start <= e.time && e.time < i.End }
	return (len(q.intervals) == 0 || slices.ContainsFunc(q.intervals, within)) && q.where.test(e) == yes
}

// answer is the naive evaluator. Times are milliseconds.
func (q question) answer(events []event) (rows [][]any) {
	groups := map[[3]any][]event{}
	if len(q.keys) == 0 {
		groups[[3]any{}] = nil
	}
	var place func(e event, group [3]any, position int)
	place = func(e event, group [3]any, position int) {
		if position == len(q.keys) {
			groups[group] = append(groups[group], e)
			return
		}
		for _, group[position] = range q.keys[position].values(e) {
			place(e, group, position+1)
		}
	}
	for _, e := range events {
		if q.reads(e) {
			place(e, [3]any{}, 0)
		}
	}
	for group, members := range groups {
		if len(members) < q.atLeast {
			continue
		}
		row := slices.Clone(group[:len(q.keys)])
		for _, m := range q.measures {
			row = append(row, m.of(members))
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, q.compareRows)
	rows = rows[min(q.offset, len(rows)):]
	return rows[:min(q.limit, len(rows))]
}

func (q question) compareRows(a, b []any) int {
	if q.orderBy >= 0 {
		if c := compare(a[q.orderBy], b[q.orderBy]); c != 0 && q.descending {
			return -c
		} else if c != 0 {
			return c
		}
	}
	return slices.CompareFunc(a[:len(q.keys)], b[:len(q.keys)], compare)
}
