package segment

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/query"
)

// TimeSorted reports whether there is a time column and it never descends.
func (s *Segment) TimeSorted() bool { return s.footer.timeSorted }

// SearchTime returns the first row whose time is t or later, or Rows. It needs TimeSorted.
func (s *Segment) SearchTime(t int64) (row int, err error) {
	switch span := s.Span(); {
	case !s.TimeSorted():
		return 0, fmt.Errorf("%s: the rows are not in order of time", s.path)
	case t <= span.Start:
		return 0, nil
	case t >= span.End:
		return s.Rows(), nil
	}
	c := s.Column(column.TimeName)
	if c.runs != nil {
		return c.runs.Search(t)
	}
	return c.integers.Search(t)
}

// checkTimeFacts makes sure that the footer's span and order suit its columns.
func (s *Segment) checkTimeFacts() error {
	span, timed := s.Span(), s.Column(column.TimeName) != nil
	fits := span == query.Interval{}
	if timed && s.Rows() > 0 {
		fits = !span.IsEmpty() && query.AllTime.Covers(span)
	}
	if !fits || s.TimeSorted() && !timed {
		return s.damage(footerName, s.footerAt, "these columns cannot have this order of times, or those from %d to %d", span.Start, span.End)
	}
	return nil
}

func (w *writer) writeTime(v *column.Vector) error {
	if v.Type != (column.Type{Kind: column.Time}) || v.Offsets != nil || codec.AnySet(nullsOf(v)) {
		return errors.New("it must hold one time for each row")
	}
	times := v.Longs[:v.Len]
	if values, ends := codec.FindRuns(times); ends != nil {
		writeInts(w, roleRunValues, values, nil)
		writeInts(w, roleRunEnds, ends, nil)
		times = values
	} else {
		writeInts(w, roleIntegers, times, nil)
	}
	w.footer.timeSorted = slices.IsSorted(times)
	if len(times) == 0 {
		return nil
	}
	first, last := slices.Min(times), slices.Max(times)
	if first < query.AllTime.Start || last >= query.AllTime.End {
		return fmt.Errorf("its times, from %d to %d, are not within 2^62 milliseconds of 1970", first, last)
	}
	w.footer.span = query.Interval{Start: first, End: last + 1}
	return nil
}
