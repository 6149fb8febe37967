package ingest

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ogham/ogham/input"
)

// Source is a file or a stream, plain or compressed.
type Source struct {
	// Name is what messages call it. Its extension tells its format, when the plan does not.
	Name string
	// Reader has its bytes. If it is nil, Name is the path of a file.
	Reader io.Reader
}

// Files returns a source for each path.
func Files(paths ...string) []Source {
	sources := make([]Source, len(paths))
	for i, path := range paths {
		sources[i].Name = path
	}
	return sources
}

// Use opens the source, and closes it once read returns.
func (s Source) Use(read func(input.File) error) error {
	if copied, ok := s.Reader.(replay); ok {
		s.Reader = io.NewSectionReader(copied, 0, copied.Size())
	}
	if s.Reader != nil {
		return read(input.File{Name: s.Name, Reader: s.Reader})
	}
	file, err := os.Open(s.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(input.File{Name: s.Name, Reader: file})
}

// checkFiles finds a mistyped last path before the files ahead of it have been loaded.
func checkFiles(sources []Source) error {
	for _, source := range sources {
		if source.Reader != nil {
			continue
		}
		if info, err := os.Stat(source.Name); err != nil {
			return err
		} else if info.IsDir() {
			return fmt.Errorf("%s is a directory: name the files in it", source.Name)
		}
	}
	return nil
}

// spool holds temporary copies of streams.
type spool []*os.File

// replay is a copy of a stream. Each use reads it from its start.
type replay struct{ *io.SectionReader }

// rereadable returns the sources with a copy in place of each that can be read only once.
func (s *spool) rereadable(ctx context.Context, sources []Source) ([]Source, error) {
	sources = slices.Clone(sources)
	for i, source := range sources {
		if source.Reader == nil {
			if info, err := os.Stat(source.Name); err == nil && info.Mode().IsRegular() {
				continue
			}
		}
		err := source.Use(func(file input.File) (err error) {
			sources[i].Reader, err = s.copy(ctx, file)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("copying %s, to read it twice: %w", source.Name, err)
		}
	}
	return sources, nil
}

func (s *spool) copy(ctx context.Context, from io.Reader) (io.Reader, error) {
	file, err := os.CreateTemp("", "ogham-input-")
	if err != nil {
		return nil, err
	}
	*s = append(*s, file)
	var size int64
	done := make(chan error, 1)
	go func() { // a stream can block for ever, and must not hold up a cancellation
		var err error
		size, err = io.Copy(file, from)
		done <- err
	}()
	select {
	case err := <-done:
		return replay{io.NewSectionReader(file, 0, size)}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *spool) remove() {
	for _, file := range *s {
		file.Close()
		os.Remove(file.Name())
	}
}
