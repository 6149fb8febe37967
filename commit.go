package ogham

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
)

// unlockedRounds is how often a commit catches up with other writers before it makes them wait.
const unlockedRounds = 3

// commit is the one way that a store changes. It applies the revisions to the latest manifest, then
// edit, and publishes the result unless that is the same. The caller holds a claim.
//
// Revisions do their slow work while others commit. Only work whose inputs are all still live is
// kept, and what is left is done with the others held off. So the whole takes effect at one instant.
func (s *Store) commit(ctx context.Context, what string, revisions []*revision, edit func(next *manifest.Manifest) error) (err error) {
	committed := false
	defer func() {
		if !committed && !errors.Is(err, ErrUnknownOutcome) {
			for _, r := range revisions {
				r.discard(s)
			}
		}
	}()
	for range unlockedRounds {
		if _, err := s.catchUp(ctx, revisions, false); err != nil {
			return err
		}
	}
	select {
	case s.committing <- struct{}{}:
		defer func() { <-s.committing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	m, err := s.catchUp(ctx, revisions, true)
	if err != nil {
		return err
	}
	next := m.Next()
	for _, r := range revisions {
		r.apply(next)
	}
	if err := edit(next); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !maps.EqualFunc(m.Tables, next.Tables, sameTable) || !maps.Equal(m.Jobs, next.Jobs) {
		err = s.publish(what, next)
	}
	if committed = err == nil; committed && !slices.ContainsFunc(revisions, func(r *revision) bool { return r.optional }) {
		s.overtake(m, next)
	}
	return err
}

func sameTable(a, b *manifest.Table) bool { return a == b || reflect.DeepEqual(a, b) }

func (s *Store) catchUp(ctx context.Context, revisions []*revision, locked bool) (*manifest.Manifest, error) {
	m, err := s.latest()
	for i := 0; err == nil && i < len(revisions); i++ {
		err = revisions[i].catchUp(ctx, s, m.Tables[revisions[i].table], locked)
	}
	return m, err
}

func (s *Store) publish(what string, next *manifest.Manifest) error {
	added, dropped, err := s.dir.Publish(next)
	if err != nil {
		return err
	}
	s.mappings.follow(next)
	// A query that has mapped one of these keeps its bytes, and one that has not yet starts again.
	for _, seg := range dropped {
		s.dir.Remove(manifest.FileName(seg.ID))
	}
	bytes := total(added, bytesOf)
	s.counters.commits.Add(1)
	s.counters.segmentsAdded.Add(int64(len(added)))
	s.counters.segmentsRemoved.Add(int64(len(dropped)))
	s.counters.bytesAdded.Add(bytes)
	s.options.Logger.Info("committed", "change", what, slog.Uint64("generation", next.Generation),
		"added", len(added), "removed", len(dropped), "bytes", bytes)
	return nil
}

func total(segments []manifest.Segment, of func(manifest.Segment) int64) (sum int64) {
	for _, seg := range segments {
		sum += of(seg)
	}
	return sum
}

func rowsOf(seg manifest.Segment) int64 { return seg.Rows }

func bytesOf(seg manifest.Segment) int64 { return seg.Bytes }

func addSegments(t *manifest.Table, segments []manifest.Segment) {
	t.Segments = append(t.Segments, segments...)
	slices.SortStableFunc(t.Segments, func(a, b manifest.Segment) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
}
