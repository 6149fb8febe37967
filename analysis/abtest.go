package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// MaxArms is the most values that the dimension of an ABTest may have.
const MaxArms = 100

// ABTest asks whether the mean of a value per user differs between the arms of an experiment. The
// scope's IDs is a tuple column, which sums the value for each user.
type ABTest struct {
	Scope
	// By is the dimension whose values are the arms. Rows where it is null are in none.
	By string
	// Control is the arm that the others are compared with. Empty selects "control" if there is one,
	// and otherwise the first.
	Control string
	// Value says which of the tuple's values to test, counting from 1. Zero selects the first.
	Value int
	// Exposed is a Theta column, or a dimension, of everyone in the arm. Those who have no value
	// count as zero. Without it they are left out, since a tuple sketch drops rows that have no value.
	Exposed string
	// Cap, unless zero, brings each user's sum within that distance of zero, to tame outliers.
	Cap float64
}

// Experiment answers an ABTest.
type Experiment struct {
	// MeanOver says who the users are: "exposed", or only "users with a value".
	MeanOver string `json:"meanOver"`
	// Arms starts with the control.
	Arms []Arm `json:"arms"`
}

// Arm describes the users of one arm.
type Arm struct {
	Name  string `json:"name"`
	Users Figure `json:"users"`
	// Mean is per user. Its bounds, like those of a Comparison, are a confidence interval: they allow
	// for chance in who took part as well as for sampling. It is marked Few with under FewHashes
	// values that are not zero.
	Mean Figure `json:"mean"`
	// Outliers says that a handful of users make up most of the variance. The mean is then far from
	// normal, and the test is only rough. A Cap mends that.
	Outliers bool `json:"outliers,omitzero"`
	// Unexposed counts users who have a value but are not in Exposed, and so are left out. It is nil
	// without Exposed, and for numeric ids under typed hashing, whose hashes cannot be matched.
	Unexposed *Figure `json:"unexposed,omitzero"`
	// Versus is nil for the control.
	Versus *Comparison `json:"versus,omitzero"`
}

// Comparison sets an arm against the control.
type Comparison struct {
	// Difference is the arm's mean less the control's, and Lift is that as a fraction of the control's.
	// Lift has no bounds when the control's mean might be zero.
	Difference Figure `json:"difference"`
	Lift       Figure `json:"lift"`
	// P is the two-sided p-value of Welch's test. It is nil if an arm has under two users, or neither varies.
	P *float64 `json:"p"`
	// InBoth counts the users who are in the control too. The test assumes that there are none.
	InBoth Figure `json:"inBoth"`
}

// Run answers the question. A fault in it is an *Error.
func (a ABTest) Run(ctx context.Context, store ogham.Querier) (*Experiment, error) {
	src, err := a.open(ctx, store)
	if err != nil {
		return nil, err
	}
	q, err := a.query(src)
	if err != nil {
		return nil, err
	}
	result, err := src.scan(ctx, q.Having(query.Not(query.IsNull(a.By))).Limit(MaxArms+1))
	if err != nil {
		return nil, err
	}
	names := valuesOf(result)
	control, err := a.findControl(names)
	if err != nil {
		return nil, err
	}
	arms, marked, err := a.readArms(ctx, src, result)
	if err == nil {
		err = a.reconcile(src, arms)
	}
	if err != nil {
		return nil, err
	}
	experiment := &Experiment{MeanOver: "users with a value", Arms: []Arm{arms[control].describe(names[control])}}
	if a.Exposed != "" {
		experiment.MeanOver = "exposed"
	}
	marked.mark(arms[control].users, 1)
	for i, arm := range arms {
		if i != control {
			described := arm.describe(names[i])
			described.Versus = arm.versus(arms[control], marked.among(arm.users.ids))
			experiment.Arms = append(experiment.Arms, described)
		}
	}
	return experiment, nil
}

// query selects each arm's name, its tuple and, if there is one, its exposed users.
func (a ABTest) query(src *source) (q query.Query, err error) {
	t, err := src.column(a.IDs)
	switch {
	case err != nil:
		return q, err
	case a.By == "":
		return q, refuse("an A/B test needs the dimension that names the arms")
	case !(a.Cap >= 0):
		return q, refuse("a cap must be above zero")
	case t.Sketch.Family != "tuple":
		return q, refuse("column %q is a %s, which has no value for each user: name a tuple column", a.IDs, t)
	case a.Value < 0 || a.Value > t.Sketch.Width:
		return q, refuse("column %q has no value %d: it has %d for each user, counted from 1", a.IDs, a.Value, t.Sketch.Width)
	}
	if q, err = src.byValue(a.By); err != nil {
		return q, err
	}
	for i, name := range slices.DeleteFunc([]string{a.IDs, a.Exposed}, func(name string) bool { return name == "" }) {
		sets, err := src.sets(name)
		if err != nil {
			return q, err
		}
		q = q.Select(sets.As(a.By + []string{" values", " users"}[i]))
	}
	return q, nil
}

func (a ABTest) findControl(names []string) (int, error) {
	control := slices.Index(names, cmp.Or(a.Control, "control"))
	switch {
	case len(names) < 2:
		return 0, refuse("an A/B test needs two arms, but in these rows %q has only %.200q", a.By, names)
	case len(names) > MaxArms:
		return 0, refuse("%q has more than %d values, which is too many arms: filter some out", a.By, MaxArms)
	case control < 0 && a.Control != "":
		return 0, refuse("%q has no arm %.200q%s", a.By, a.Control, spell.Hint(a.Control, names))
	}
	return max(control, 0), nil
}

// readArms also returns room to mark the arms' ids in.
func (a ABTest) readArms(ctx context.Context, src *source, result *ogham.Result) ([]*arm, members, error) {
	valued, err := samplesOf(result, 1)
	samples := valued
	if err == nil && a.Exposed != "" {
		if err = hashAlike(result.Fields[1].Type, result.Fields[2].Type); err == nil {
			samples, err = samplesOf(result, 2)
			samples = append(valued, samples...)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	distinct, err := src.numberWithin(ctx, result, samples)
	if err != nil {
		return nil, nil, err
	}
	arms, marked, users := make([]*arm, 0, len(valued)), make(members, distinct), samples[len(samples)-len(valued):]
	for _, batch := range result.Batches {
		for row := range batch.Len {
			next := &arm{valued: samples[len(arms)], users: users[len(arms)], paired: a.Exposed != ""}
			if next.values, err = valuesAt(batch.Vectors[1], row, len(next.valued.hashes), max(a.Value, 1)-1); err != nil {
				return nil, nil, err
			}
			if err := a.capValues(next.values); err != nil {
				return nil, nil, err
			}
			next.measure(marked)
			arms = append(arms, next)
		}
	}
	return arms, marked, nil
}

// capValues applies the cap, and refuses a sum that would leave every figure undefined.
func (a ABTest) capValues(values []float64) error {
	for i := range values {
		if a.Cap > 0 {
			values[i] = max(-a.Cap, min(values[i], a.Cap))
		}
		if finite(values[i]) == nil {
			return refuse("a user's sum in column %q is %v, so there is no mean: filter out the rows that hold it", a.IDs, values[i])
		}
	}
	return nil
}

// reconcile deals with an exposed column that shares no hash with the tuple. Typed hashing takes a
// number's bytes for Theta but its text for a tuple, and then the two can still be divided.
func (a ABTest) reconcile(src *source, arms []*arm) error {
	if a.Exposed == "" || slices.ContainsFunc(arms, func(arm *arm) bool { return arm.matched > 0 }) {
		return nil
	}
	t, err := src.column(a.Exposed)
	numeric := t.Sketch.Family == "theta" && t.Sketch.Spellings&^column.SpeltText != 0 ||
		(t.Kind.Integral() || t.Kind.Real()) && src.table.Schema.Hashing != column.HashText
	for _, arm := range arms {
		if !numeric && arm.strays > 0 || arm.valued.size().Lower > arm.users.size().Upper {
			return refuse("the users of %q are not in %q, which must hold everyone in an arm, hashed in the same way", a.IDs, a.Exposed)
		}
		if numeric {
			arm.measureUnpaired()
		}
	}
	return err
}

// hashAlike applies the rule for combining sketches of one family to those of two.
func hashAlike(a, b column.Type) error {
	b.Sketch.Family, b.Sketch.Width = a.Sketch.Family, a.Sketch.Width
	if _, err := family.Combine(a.Sketch.Family, []function.Arg{{Type: a}, {Type: b}}); err != nil {
		return &Error{err}
	}
	return nil
}

// valuesAt returns one of the values of each of the first n keys of a tuple.
func valuesAt(v *column.Vector, row, n, value int) ([]float64, error) {
	values, positions := make([]float64, n), make([]uint32, n)
	if n == 0 {
		return nil, nil
	}
	for i := range positions {
		positions[i] = (v.Entries.Starts[row]+uint32(i))*uint32(v.Type.Sketch.Width) + uint32(value)
	}
	return values, v.Entries.Reals.ReadReals(values, column.Selection{Picked: positions})
}
