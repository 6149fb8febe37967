package ogham

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
)

// Backup copies one state of the store into a directory that is not a store yet, while writers
// carry on. Each copy is verified, so damage fails the backup. The result is a store: Open it.
func (s *Store) Backup(ctx context.Context, dir string) (err error) {
	to, err := open(s.fs, dir, &Options{Logger: s.options.Logger})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	if err := to.checkUnused(); err != nil {
		return err
	}
	return to.write(func() error {
		if err := to.checkUnused(); err != nil { // again, now that it is locked
			return err
		}
		copied := map[string]manifest.Segment{}
		var state *manifest.Manifest
		err := s.read(func(m *manifest.Manifest) error {
			state = m
			return s.copySegments(ctx, m, to, copied)
		})
		if err == nil && state.Generation == 0 {
			err = fmt.Errorf("%s: %w: nothing has been committed there", s.path, ErrNoStore)
		}
		if err == nil {
			err = to.publish("backup", &manifest.Manifest{Generation: state.Generation, Tables: state.Tables})
		}
		if !errors.Is(err, ErrUnknownOutcome) {
			to.dir.Discard(slices.Collect(maps.Values(copied))) // those that were published no longer have these names
		}
		return err
	})
}

func (s *Store) checkUnused() error {
	m, err := s.latest()
	if err == nil && m.Generation > 0 {
		return fmt.Errorf("%s is a store already, and a backup never overwrites one: %w", s.path, fs.ErrExist)
	}
	return err
}

// copySegments copies those of m that are not yet copied, under their pending names.
func (s *Store) copySegments(ctx context.Context, m *manifest.Manifest, to *Store, copied map[string]manifest.Segment) error {
	for id, listed := range m.Segments() {
		if _, done := copied[id]; done {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		name := manifest.PendingName(id)
		from, err := s.fs.Map(s.dir.Path(manifest.FileName(id)))
		if err != nil {
			return missingIsDamage(err, listed)
		}
		// Only the kernel reads these bytes, so a file that shrinks gives an error rather than a fault.
		if err := errors.Join(to.dir.WriteFile(name, from.Bytes()), from.Close()); err != nil {
			return err
		}
		copied[id] = listed
		seg, err := to.openSegment(to.dir.Path(name), listed)
		if err == nil {
			err = errors.Join(seg.Verify(checkSketch)...)
			seg.Release()
		}
		if err != nil {
			return fmt.Errorf("the copy of %s is not sound: %w", s.dir.Path(manifest.FileName(id)), err)
		}
	}
	return nil
}
