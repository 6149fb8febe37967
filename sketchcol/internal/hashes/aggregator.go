package hashes

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/ids"
)

// request is a checked call of the aggregator.
type request struct {
	scheme *Scheme
	call   aggregate.Call
	state  column.SketchType
	// serialised says that text is a sketch in base64, and not an id.
	serialised bool
	// exact says that the call asked for exact counts, so a sampled input is an error.
	exact bool
}

func (s *Scheme) defineAggregator(call aggregate.Call) (*aggregate.Aggregator, error) {
	r := &request{scheme: s, call: call, state: s.emptyType()}
	for _, step := range []func() error{r.readSource, r.readWidth, r.readSize, r.readHashing} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	state := column.Type{Kind: column.Sketch, Sketch: r.state}
	aggregator := &aggregate.Aggregator{
		State:          state,
		Result:         state,
		Ordered:        s.Valued,
		NewLifter:      r.newLifter,
		NewAccumulator: func(resources aggregate.Resources) aggregate.Accumulator { return newAccumulator(r.state, resources) },
	}
	if r.merges() && !r.exact && r.state.Size != Exact {
		aggregator.Guesser, aggregator.Joins = guesser{size: r.state.Size}, !s.Valued
	}
	return aggregator, nil
}

func (r *request) source() column.Field { return r.call.Args[0] }

func (r *request) merges() bool { return r.source().Type.Kind == column.Sketch }

func (r *request) readSource() (err error) {
	if r.scheme.Valued {
		err = r.call.Expect(1, 1+MaxWidth, "size", "width", "from_sketches", "hashing")
	} else {
		err = r.call.Expect(1, 1, "size", "exact", "from_sketches", "hashing")
	}
	if err != nil {
		return err
	}
	if r.serialised, err = aggregate.Option(r.call, "from_sketches", false); err != nil {
		return err
	}
	source, hasValues := r.source(), len(r.call.Args) > 1
	r.serialised = r.serialised || r.scheme.Valued && !hasValues
	switch kind := source.Type.Kind; {
	case r.merges() && source.Type.Sketch.Family != r.scheme.Name:
		return fmt.Errorf("%q is a %s, not ids or a %s sketch", source.Name, source.Type, r.scheme.Name)
	case hasValues && (r.merges() || r.serialised):
		return fmt.Errorf("%q holds sketches, which bring their own values", source.Name)
	case r.merges():
		r.state = source.Type.Sketch
	case r.serialised && (kind.Integral() || kind.Real()) && r.scheme.Valued:
		return fmt.Errorf("%q is a %s, not a tuple sketch: to build one, name a key and its values", source.Name, kind)
	case r.serialised && (kind.Integral() || kind.Real()):
		return fmt.Errorf("%q is a %s, not serialised sketches", source.Name, kind)
	}
	r.state.Origin = source.Name
	return nil
}

func (r *request) readWidth() error {
	if !r.scheme.Valued {
		return nil
	}
	values := r.call.Args[1:]
	for _, value := range values {
		if value.Type.Kind == column.Sketch {
			return fmt.Errorf("%q is a %s, not a number", value.Name, value.Type)
		}
	}
	own := int64(cmp.Or(len(values), r.state.Width))
	width, err := aggregate.Option(r.call, "width", own)
	switch {
	case err != nil:
		return err
	case width < 1 || width > MaxWidth:
		return fmt.Errorf("the width (numberOfValues) is %d, but must be from 1 to %d", width, MaxWidth)
	case width != own && (r.merges() || len(values) > 0):
		return fmt.Errorf("%q: %w", r.source().Name, wrongWidth(int(own), int(width)))
	}
	r.state.Width = int(width)
	return nil
}

func wrongWidth(found, wanted int) error {
	return fmt.Errorf("the sketch has %d values a key, but the width (numberOfValues) is %d", found, wanted)
}

func (r *request) readSize() (err error) {
	if r.exact, err = aggregate.Option(r.call, "exact", false); err != nil {
		return err
	}
	_, sized := r.call.Options["size"]
	switch {
	case sized && r.exact:
		return errors.New("an exact sketch has no size")
	case r.exact:
		r.state.Size = Exact
	case sized:
		size, err := aggregate.Option(r.call, "size", int64(0))
		if err != nil {
			return err
		}
		r.state.Size = int(size)
		return r.scheme.checkSize(size)
	}
	return nil
}

func (r *request) readHashing() error {
	// Only sketches built here from ids follow the table's rule.
	missing := r.source().Type.Kind == column.Null && !r.call.Ingesting
	hashing, err := ids.HashingOf(r.call, r.serialised || r.merges() || missing)
	if err != nil {
		return err
	}
	if err := checkHashing(r.source().Name, r.state.Hashing, hashing); err != nil {
		return err
	}
	r.state.Hashing = cmp.Or(r.state.Hashing, hashing)
	return nil
}

func checkHashing(name string, found, wanted column.Hashing) error {
	if found == wanted || found == column.HashUnknown || wanted == column.HashUnknown {
		return nil
	}
	return fmt.Errorf("%q hashes ids as %s, so with ids hashed as %s it would count an id twice", name, found, wanted)
}
