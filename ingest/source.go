package ingest

import (
	"context"
	"errors"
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
	if copied, ok := s.Reader.(*input.Copy); ok {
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
	if len(sources) == 0 {
		return errors.New("there is nothing to ingest: name at least one file")
	}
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

// size returns the number of the source's bytes, unless it is a stream that can be read only once.
func (s Source) size() (int64, bool) {
	if copied, ok := s.Reader.(*input.Copy); ok {
		return copied.Size(), true
	}
	if s.Reader == nil {
		if info, err := os.Stat(s.Name); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

// Rereadable calls use with the sources, having put a temporary copy in place of each that can be read only once.
func Rereadable(ctx context.Context, sources []Source, use func([]Source) error) error {
	if err := checkFiles(sources); err != nil {
		return err
	}
	sources = slices.Clone(sources)
	var copies []*input.Copy
	defer func() {
		for _, copied := range copies {
			copied.Close()
		}
	}()
	for i, source := range sources {
		if _, known := source.size(); known {
			continue
		}
		err := source.Use(func(file input.File) error {
			copied, err := input.Spool(ctx, file)
			if err == nil {
				sources[i].Reader, copies = copied, append(copies, copied)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("copying %s, to read it twice: %w", source.Name, err)
		}
	}
	return use(sources)
}
