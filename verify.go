package ogham

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/segment"
)

// Verification is what Verify found.
type Verification struct {
	// Segments is the number of files that were checked.
	Segments int
	// Faults has an error for each, naming its file. It is empty when all is sound.
	Faults []error
	// Unlisted holds the paths of files that no commit lists. They are a running writer's, or else
	// leftovers that the next one clears, and so no fault.
	Unlisted []string
}

// Verify reads every byte of a store, or of one segment file, and checks both checksums and meaning.
// The store may be in use, or too damaged to open. An error means that it could not look.
func Verify(ctx context.Context, path string) (*Verification, error) {
	return verify(ctx, vfs.OS, path)
}

func verify(ctx context.Context, files vfs.FS, path string) (*Verification, error) {
	info, err := files.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return &Verification{Segments: 1, Faults: verifyFile(files, path)}, nil
	}
	s, err := newStore(files, path, Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if m, err := s.latest(); errors.Is(err, ErrCorrupt) || errors.Is(err, ErrNewerFormat) {
		return s.verifyWithoutManifest(ctx, err)
	} else if err == nil && m.Generation == 0 {
		return nil, fmt.Errorf("%s: %w: it has no %s file", path, ErrNoStore, manifest.Name)
	}
	var last *manifest.Manifest
	faults := map[string][]error{}
	err = s.read(func(m *manifest.Manifest) error {
		last = m
		return s.verifyListed(ctx, m, faults)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return s.verification(last, faults)
}

// verifyListed adds the faults of the segments that it has not seen, by ID. If one is missing it
// returns that too, as a newer manifest may show it to be no fault.
func (s *Store) verifyListed(ctx context.Context, m *manifest.Manifest, faults map[string][]error) (missing error) {
	for _, t := range m.Tables {
		for _, listed := range t.Segments {
			if _, seen := faults[listed.ID]; seen {
				continue
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			seg, err := s.openSegment(s.dir.Path(manifest.FileName(listed.ID)), listed)
			if err != nil {
				if faults[listed.ID] = []error{err}; errors.Is(err, fs.ErrNotExist) {
					missing = err
				}
				continue
			}
			faults[listed.ID] = append(seg.Verify(checkSketch), columnFaults(t, listed, seg)...)
			seg.Release()
		}
	}
	return missing
}

func (s *Store) verification(m *manifest.Manifest, faults map[string][]error) (*Verification, error) {
	live := m.IDs()
	v := &Verification{Segments: len(live)}
	for _, name := range slices.Sorted(maps.Keys(m.Tables)) {
		for _, listed := range m.Tables[name].Segments {
			v.Faults = append(v.Faults, faults[listed.ID]...)
		}
	}
	committed, pending, err := s.dir.List()
	for _, id := range committed {
		if !live[id] {
			v.Unlisted = append(v.Unlisted, s.dir.Path(manifest.FileName(id)))
		}
	}
	for _, id := range pending {
		v.Unlisted = append(v.Unlisted, s.dir.Path(manifest.PendingName(id)))
	}
	return v, err
}

func (s *Store) verifyWithoutManifest(ctx context.Context, fault error) (*Verification, error) {
	committed, _, err := s.dir.List()
	if err != nil {
		return nil, err
	}
	v := &Verification{Segments: len(committed), Faults: []error{fault}}
	for _, id := range committed {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v.Faults = append(v.Faults, verifyFile(s.fs, s.dir.Path(manifest.FileName(id)))...)
	}
	return v, nil
}

func verifyFile(files vfs.FS, path string) []error {
	seg, err := segment.Open(files, path)
	if err != nil {
		return []error{err}
	}
	defer seg.Release()
	return seg.Verify(checkSketch)
}

func checkSketch(v *column.Vector) error {
	f, known := catalog.Family(v.Type.Sketch.Family)
	if !known {
		return fmt.Errorf("%q is not a sketch family", v.Type.Sketch.Family)
	}
	return f.Check(v)
}

// columnFaults compares a segment's columns with what the manifest says of them.
func columnFaults(t *manifest.Table, listed manifest.Segment, seg *segment.Segment) (faults []error) {
	for _, name := range listed.Layout.Columns {
		stored, at := seg.Column(name), columnAt(t.Columns, name)
		if stored == nil || at < 0 {
			faults = append(faults, fmt.Errorf("%s: %w: the manifest lists column %q, which the file or table %q lacks", seg.Path(), ErrCorrupt, name, t.Name))
			continue
		}
		have, want := stored.Type(), t.Columns[at].Type
		if have.Kind != want.Kind || have.Stamped != want.Stamped || have.Sketch.Family != want.Sketch.Family || have.Sketch.Width != want.Sketch.Width {
			faults = append(faults, fmt.Errorf("%s: %w: column %q is a %s, but a %s in table %q", seg.Path(), ErrCorrupt, name, have, want, t.Name))
		}
	}
	return faults
}
