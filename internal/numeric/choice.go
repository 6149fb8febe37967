package numeric

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

// defineByTime defines first and last, whose arguments are a value and its time.
func defineByTime(call aggregate.Call, latest bool) (*aggregate.Aggregator, error) {
	kind, _, err := kindOf(call, 2)
	if err != nil {
		return nil, err
	}
	if time := call.Args[1]; time.Type.Kind == column.Sketch {
		return nil, fmt.Errorf("needs a time, but %q is a %s", time.Name, time.Type)
	}
	state := column.Type{Kind: kind, Stamped: true}
	return &aggregate.Aggregator{
		State:          state,
		NewLifter:      func() aggregate.Lifter { return (&stamper{state: state, strict: call.Ingesting}).lift },
		NewAccumulator: func(r aggregate.Resources) aggregate.Accumulator { return newChoices(state, latest, r) },
	}, nil
}

// stamper pairs values with their times. A value that already has a stamp keeps it, since the time
// of its row may have been truncated.
type stamper struct {
	state         column.Type
	strict        bool
	values, times column.Buffer
	stamps        []int64
	out           column.Vector
}

func (s *stamper) lift(args []*column.Vector, n int) (*column.Vector, error) {
	values, err := s.values.Convert(args[0], s.state.Kind, s.strict)
	if err != nil {
		return nil, err
	}
	s.out = *values
	s.out.Type, s.out.Stamps = s.state, args[0].Stamps
	if args[0].Type.Stamped {
		return &s.out, nil
	}
	times, err := s.times.Convert(args[1], column.Time, s.strict)
	if err != nil {
		return nil, err
	}
	s.stamps = column.Resize(s.stamps, n)
	for row := range s.stamps {
		s.stamps[row] = column.NoStamp
		if from, to := times.Span(row); from < to && !times.IsNull(from) {
			s.stamps[row] = times.Longs[from]
		}
	}
	s.out.Stamps = s.stamps
	return &s.out, nil
}

// choice is a value chosen by its stamp, and then by itself, with null lowest.
type choice struct {
	stamp  int64
	number int64 // a double as its order bits
	text   []byte
	seen   bool
	filled bool // not null
}

// choices keeps the least or greatest choice of each group. Without stamps, it is the min or max of strings.
type choices struct {
	cells[choice]
	state column.Type
	sign  int // of a comparison that replaces what is held
}

const choiceBytes = int(unsafe.Sizeof(choice{}))

func newChoices(state column.Type, greatest bool, r aggregate.Resources) *choices {
	a := &choices{state: state, sign: -1}
	if greatest {
		a.sign = 1
	}
	a.share.Budget = r.Budget
	return a
}

func (a *choices) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.grow(groups.Count, choiceBytes); err != nil {
		return err
	}
	for row := range states.Len {
		held, stamp := &a.of[groups.Of(row)], int64(0)
		if a.state.Stamped {
			if stamp = states.Stamps[row]; stamp == column.NoStamp || held.seen && cmp.Compare(stamp, held.stamp) == -a.sign {
				continue
			}
		}
		from, to := states.Span(row)
		for i := from; i < max(to, from+1); i++ {
			offered, text := choice{stamp: stamp, seen: true, filled: i < to && !states.IsNull(i)}, ""
			switch {
			case !offered.filled && !a.state.Stamped:
				continue
			case !offered.filled:
			case a.state.Kind == column.String:
				text = states.Text(i)
			case a.state.Kind.Real():
				offered.number = column.OrderBits(states.Doubles[i])
			default:
				offered.number = states.Longs[i]
			}
			if err := a.offer(held, offered, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *choices) offer(held *choice, offered choice, text string) error {
	order := cmp.Or(cmp.Compare(offered.stamp, held.stamp), compareBools(offered.filled, held.filled),
		cmp.Compare(offered.number, held.number), strings.Compare(text, asString(held.text)))
	if held.seen && order != a.sign {
		return nil
	}
	if more := len(text) - cap(held.text); more > 0 {
		if err := a.share.Add(2 * more); err != nil {
			return err
		}
	}
	offered.text = append(held.text[:0], text...)
	*held = offered
	return nil
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (a *choices) Absorb(other aggregate.Accumulator) error {
	from := other.(*choices)
	if err := a.grow(len(from.of), choiceBytes); err != nil {
		return err
	}
	for group, offered := range from.of {
		if !offered.seen {
			continue
		}
		if err := a.offer(&a.of[group], offered, asString(offered.text)); err != nil {
			return err
		}
	}
	from.Release()
	return nil
}

func (a *choices) Emit(groups []uint32) (*column.Vector, error) {
	var out column.Buffer
	v := out.Make(a.state, len(groups))
	for i, group := range groups {
		held := a.at(group)
		switch {
		case a.state.Kind == column.String:
			v.Codes[i] = v.Dict.AppendBytes(held.text)
		case a.state.Kind.Real():
			v.Doubles[i] = column.FromOrderBits(held.number)
		default:
			v.Longs[i] = held.number
		}
		if !held.filled {
			out.Nulls()[i] = true
		}
		if a.state.Stamped {
			if v.Stamps[i] = held.stamp; !held.seen {
				v.Stamps[i] = column.NoStamp
			}
		}
	}
	return v, nil
}
