package property

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	sketches "github.com/apache/datasketches-go/hll"
	"github.com/ogham/ogham/query"
	"github.com/twmb/murmur3"
)

// measure is an output over a group's events, as the engine takes it and as plain Go.
type measure struct {
	expr query.Expr
	of   func([]event) any
}

// present returns the values of a field that are not null.
func present(events []event, name string) (values []any) {
	for _, e := range events {
		for _, value := range e.values(name) {
			if value != nil {
				values = append(values, value)
			}
		}
	}
	return values
}

func distinct(values []any) []any {
	slices.SortFunc(values, compare)
	return slices.Compact(values)
}

func sumOf[T int64 | float64](values []any) any {
	if len(values) == 0 {
		return nil
	}
	var sum T
	for _, value := range values {
		sum += value.(T)
	}
	return sum
}

// extremeOf returns the least value or, with sign -1, the greatest.
func extremeOf(values []any, sign int) any {
	if len(values) == 0 {
		return nil
	}
	return slices.MinFunc(values, func(a, b any) int { return sign * compare(a, b) })
}

// earliest returns a field of the first event or, with sign -1, of the last.
func earliest(events []event, name string, sign int) any {
	if len(events) == 0 {
		return nil
	}
	return slices.MinFunc(events, func(a, b event) int {
		return sign * cmp.Or(cmp.Compare(a.time, b.time), compare(a.fields[name], b.fields[name]))
	}).fields[name]
}

func hashOf(id any) uint64 {
	hash, _ := murmur3.SeedStringSum128(9001, 9001, id.(string))
	return hash >> 1
}

// sample is a Theta sketch: the hashes below theta.
type sample struct {
	hashes map[uint64]bool
	theta  uint64
}

func sampleOf(ids []any, size int) sample {
	s := sample{map[uint64]bool{}, math.MaxInt64}
	for _, id := range ids {
		if id != "" {
			s.hashes[hashOf(id)] = true
		}
	}
	if sorted := slices.Sorted(maps.Keys(s.hashes)); len(sorted) > size {
		s.theta = sorted[size]
		maps.DeleteFunc(s.hashes, func(hash uint64, _ bool) bool { return hash >= s.theta })
	}
	return s
}

func (s sample) estimate() float64 { return float64(len(s.hashes)) * (1 << 63 / float64(s.theta)) }

// keep is the intersection with another sample or, if shared is false, the difference.
func (s sample) keep(other sample, shared bool) sample {
	s.theta = min(s.theta, other.theta)
	maps.DeleteFunc(s.hashes, func(hash uint64, _ bool) bool { return hash >= s.theta || other.hashes[hash] != shared })
	return s
}

// hllOf asks the DataSketches library for its order-free estimate of the ids.
func hllOf(ids []any) any {
	sketch, err := sketches.NewHllSketch(hllLgK, sketches.TgtHllTypeHll8)
	for _, id := range ids {
		err = cmp.Or(err, sketch.UpdateSlice([]byte(id.(string))))
	}
	estimate, failure := sketch.GetCompositeEstimate()
	if err = cmp.Or(err, failure); err != nil {
		panic(err)
	}
	return estimate
}

func spendOf(events []event) any {
	events = slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.fields["price"] == nil || e.fields["uid"] == nil })
	s, sum := sampleOf(present(events, "uid"), thetaSize), 0.0
	for _, e := range events {
		if s.hashes[hashOf(e.fields["uid"])] {
			sum += e.fields["price"].(float64)
		}
	}
	return []float64{sum / (float64(s.theta) / (1 << 63))}
}

func (f filter) apply(events []event) []event {
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return f.test(e) != yes })
}

// randomMeasure returns one whose value no layout can change, and whether groups can be ordered by it.
func randomMeasure(random *rand.Rand) (m measure, scalar bool) {
	only, other := everything, randomFilter(random, 1)
	if random.IntN(3) == 0 {
		only = randomFilter(random, 1)
	}
	of := func(aggregator query.Expr) query.Expr { return aggregator.Where(only.expr) }
	users := func(g []event, size int) sample { return sampleOf(present(g, "uid"), size) }
	dimension, shared := oneOf(random, "kind", "tags", "plan", "n", "x"), random.IntN(2) == 0
	overlap := query.Difference
	if shared {
		overlap = query.Intersect
	}
	choices := []measure{
		{query.Call("tuple_sums", of(query.Tuple("spend"))), spendOf},
		{query.Call("coalesce", of(query.Sum("events")), query.Lit(0)), func(g []event) any { return int64(len(g)) }},
		{of(query.Sum("amounts")), func(g []event) any { return sumOf[int64](present(g, "amount")) }},
		{query.Div(of(query.Sum(query.Mul("amounts", 6))), 3), func(g []event) any {
			return sumOf[int64](slices.Concat(present(g, "amount"), present(g, "amount")))
		}},
		{of(query.Sum("prices")), func(g []event) any { return sumOf[float64](present(g, "price")) }},
		{of(query.Min("least")), func(g []event) any { return extremeOf(present(g, "amount"), 1) }},
		{of(query.Max("most")), func(g []event) any { return extremeOf(present(g, "price"), -1) }},
		{of(query.Max(dimension)), func(g []event) any { return extremeOf(present(g, dimension), -1) }},
		{of(query.First("opening")), func(g []event) any { return earliest(g, "amount", 1) }},
		{of(query.Last("closing")), func(g []event) any { return earliest(g, "uid", -1) }},
		{of(query.CountDistinct(dimension)), func(g []event) any { return int64(len(distinct(present(g, dimension)))) }},
		{query.Estimate(of(query.Theta("users"))), func(g []event) any { return users(g, thetaSize).estimate() }},
		{query.Estimate(of(query.Theta("users").Size(16))), func(g []event) any { return users(g, 16).estimate() }},
		{query.Estimate(of(query.Theta("all_users"))), func(g []event) any { return float64(len(distinct(present(g, "uid")))) }},
		{query.Estimate(of(query.Theta("tags"))), func(g []event) any { return float64(len(distinct(present(g, "tags")))) }},
		{query.Estimate(overlap(of(query.Theta("users")), of(query.Theta("users")).Where(other.expr))), func(g []event) any {
			return users(g, thetaSize).keep(users(other.apply(g), thetaSize), shared).estimate()
		}},
		{query.Estimate(of(query.HLL("users_hll"))), func(g []event) any { return hllOf(present(g, "uid")) }},
		{query.Estimate(of(query.Quantiles("spread"))), func(g []event) any { return float64(len(present(g, "price"))) }},
	}
	choice := random.IntN(len(choices))
	return measure{choices[choice].expr, func(g []event) any { return choices[choice].of(only.apply(g)) }}, choice > 0
}
