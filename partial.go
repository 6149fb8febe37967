package ogham

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
	"github.com/ogham/ogham/segment"
)

// Partial is the result of scanning some of a query's segments, before it is finished. It owns its
// memory, and can travel as bytes.
type Partial struct {
	origin manifest.Partial
	rows   *column.Batch
}

// Segments returns the segments that a query reads, to be shared out among calls of ScanPartial.
func (s *Snapshot) Segments(ctx context.Context, q query.Query) (segments []SegmentInfo, err error) {
	err = s.read(func(m *manifest.Manifest) error {
		_, _, segments, err = s.share(ctx, m, q)
		return err
	})
	return segments, err
}

// share plans a query, and returns the segments that it reads, as listed and as the caller may see them.
func (s *Snapshot) share(ctx context.Context, m *manifest.Manifest, q query.Query) (plan *reader.Plan, listed []manifest.Segment, seen []SegmentInfo, err error) {
	plan, t, err := s.plan(ctx, m, q)
	if err != nil {
		return nil, nil, nil, err
	}
	for _, seg := range segmentsRead(plan, t) {
		info, err := s.visible(ctx, t, seg)
		if err != nil {
			return nil, nil, nil, err
		} else if info.Rows > 0 {
			listed, seen = append(listed, seg), append(seen, info)
		}
	}
	return plan, listed, seen, nil
}

// ScanPartial reads the segments that choose accepts, or all when it is nil, and stops short of
// finishing. So several workers can share a query.
func (s *Snapshot) ScanPartial(ctx context.Context, q query.Query, choose func(SegmentInfo) bool) (*Partial, error) {
	partial := &Partial{}
	err := s.counted(func(m *manifest.Manifest) error {
		plan, listed, seen, err := s.share(ctx, m, q)
		if err != nil {
			return err
		}
		partial.origin.Query = s.digest(q)
		var chosen []manifest.Segment
		for i, seg := range listed {
			if choose == nil || choose(seen[i]) {
				chosen, partial.origin.Segments = append(chosen, seg), append(partial.origin.Segments, seg.ID)
			}
		}
		return s.withSegments(ctx, chosen, func(segments []*segment.Segment) error {
			scanned, err := plan.Scan(ctx, segments)
			if err == nil {
				partial.rows, partial.origin.Span, partial.origin.RowsScanned = scanned.Rows, scanned.Span, scanned.RowsScanned
				s.store.counters.rowsScanned.Add(scanned.RowsScanned)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return partial, nil
}

// Finish merges what ScanPartial gave for the same query. Together the partials must have read each
// of its segments once, so one that is lost or comes twice is an error and not a wrong answer.
func (s *Snapshot) Finish(ctx context.Context, q query.Query, partials ...*Partial) (result *Result, err error) {
	err = s.read(func(m *manifest.Manifest) error {
		plan, listed, _, err := s.share(ctx, m, q)
		if err != nil {
			return err
		}
		parts, err := partsOf(partials, s.digest(q), listed)
		if err != nil {
			return err
		}
		result = s.store.newResult(plan)
		result.Summary, err = plan.Finish(ctx, parts, result.add)
		result.Covered = result.Summary.Span
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// partsOf checks partials, and orders them by their segments: float sums must not depend on which came first.
func partsOf(partials []*Partial, digest string, listed []manifest.Segment) (parts []*reader.Partial, err error) {
	readBy := map[string]*Partial{}
	for _, seg := range listed {
		readBy[seg.ID] = nil
	}
	for i, p := range partials {
		if p == nil || p.origin.Query != digest {
			return nil, fmt.Errorf("partial result %d is not of this query", i+1)
		}
		for _, id := range p.origin.Segments {
			if earlier, wanted := readBy[id]; !wanted {
				return nil, fmt.Errorf("partial result %d is not of this snapshot, which has no segment %.80q", i+1, id)
			} else if earlier != nil {
				return nil, fmt.Errorf("partial results %d and %d both read segment %s", slices.Index(partials, earlier)+1, i+1, id)
			}
			readBy[id] = p
		}
	}
	for _, seg := range listed {
		if p := readBy[seg.ID]; p == nil {
			return nil, fmt.Errorf("no partial result read segment %s", seg.ID)
		} else if p.origin.Segments[0] == seg.ID {
			parts = append(parts, &reader.Partial{Rows: p.rows, Summary: Summary{Span: p.origin.Span, RowsScanned: p.origin.RowsScanned}})
		}
	}
	return parts, nil
}

// digest identifies what a scan computes: the innermost query, which has been checked, and the view's filter.
func (r *reads) digest(q query.Query) string {
	for q.Source != nil {
		q = *q.Source
	}
	limit := -1
	if q.MaxRows != nil {
		limit, q.MaxRows = *q.MaxRows, nil
	}
	names := make([]string, len(q.Outputs))
	for i, output := range q.Outputs {
		names[i] = output.Name() // an order can refer to it
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%+v %d %q %v", q, limit, names, r.filter)))
}

// MarshalBinary returns a description of the scan, followed by its rows as a segment file.
func (p *Partial) MarshalBinary() ([]byte, error) {
	if p.rows == nil {
		return nil, errors.New("a Partial must come from ScanPartial or UnmarshalBinary")
	}
	var rows bytes.Buffer
	info, err := segment.Write(&rows, p.rows, segment.Meta{})
	if err != nil {
		return nil, err
	}
	origin := p.origin
	origin.RowsChecksum = info.Checksum
	data, err := origin.Encode()
	return append(data, rows.Bytes()...), err
}

// UnmarshalBinary undoes MarshalBinary. Its errors match ErrCorrupt or ErrNewerFormat.
func (p *Partial) UnmarshalBinary(data []byte) error {
	origin, rest, err := manifest.DecodePartial(data)
	if err != nil {
		return fmt.Errorf("partial result: %w", err)
	}
	seg, err := segment.Open(vfs.InMemory(rest), "the rows of a partial result")
	if err != nil {
		return err
	}
	defer seg.Release()
	if seg.Info().Checksum != origin.RowsChecksum {
		return fmt.Errorf("partial result: %w: its rows belong to another", ErrCorrupt)
	}
	rows := &column.Batch{}
	err = seg.Guard(func() error {
		for _, field := range seg.Fields() {
			v, err := seg.Column(field.Name).NewCursor().Read(column.Selection{To: seg.Rows()})
			if err == nil {
				v, err = v.Clone()
			}
			if err != nil {
				return err
			}
			rows.Add(field.Name, v)
		}
		return nil
	})
	if err == nil {
		*p = Partial{*origin, rows}
	}
	return err
}
