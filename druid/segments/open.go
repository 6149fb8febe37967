package segments

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// A segment may unpack to maxExpansion times its size on disk, or to leastRoom if that is more.
// Druid compresses most columns before it zips them, so a real one comes nowhere near.
const (
	maxExpansion = 200
	leastRoom    = 64 << 20
)

func roomFor(stored int64) int64 { return max(maxExpansion*stored, leastRoom) }

// Open opens a segment's zip file, or a folder that holds its files or its index.zip. A zip is
// unpacked into a temporary file. Anything else is refused with ErrNotSegment.
func Open(name string) (*Segment, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return openZip(name, info.Size())
	case !info.IsDir():
		return nil, fmt.Errorf("%s: %w: it is neither a file nor a folder", name, ErrNotSegment)
	}
	s, err := OpenFS(os.DirFS(name), name)
	if errors.Is(err, ErrNotSegment) {
		zipped := filepath.Join(name, "index.zip")
		if info, statErr := os.Stat(zipped); statErr == nil && info.Mode().IsRegular() {
			return openZip(zipped, info.Size())
		}
	}
	return s, err
}

// Resembles reports whether a path is a zip file, or a folder with a segment's list of files or its zip.
func Resembles(name string) bool {
	for _, inside := range []string{listName, "index.zip"} {
		if _, err := os.Stat(filepath.Join(name, inside)); err == nil {
			return true
		}
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	_, err = file.ReadAt(start[:], 0)
	return err == nil && string(start[:]) == "PK"
}

// OpenFS opens the segment whose files are at the root of a filesystem. The name is for messages.
func OpenFS(files fs.FS, name string) (*Segment, error) { return open(files, name, 0) }

func openZip(name string, size int64) (*Segment, error) {
	archive, err := zip.OpenReader(name)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s: %w: it is not a zip file, or is cut short", name, ErrNotSegment)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer archive.Close()
	// The zip reader holds each file to the size that it declares.
	room, folders := uint64(roomFor(size)), []string{}
	for _, file := range archive.File {
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("%s: it would unpack to over %d times its size: if you trust it, unzip it and give the folder", name, maxExpansion)
		}
		if room -= file.UncompressedSize64; path.Base(file.Name) == listName {
			folders = append(folders, path.Dir(file.Name))
		}
	}
	if len(folders) > 1 {
		return nil, fmt.Errorf("%s: it holds %d segments: unzip it and give their folders", name, len(folders))
	}
	files, err := fs.Sub(archive, append(folders, ".")[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return open(files, name, size)
}

// open reads a segment's description. zipped is the size of the zip that it came in, or 0.
func open(files fs.FS, name string, zipped int64) (*Segment, error) {
	if _, err := fs.Stat(files, listName); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w: it has no %s", name, ErrNotSegment, listName)
	}
	if err := checkVersion(files, name); err != nil {
		return nil, err
	}
	s := &Segment{Description: Description{Path: name, ZippedBytes: zipped}, smoosh: new(smoosh)}
	err := s.smoosh.load(files, name)
	if err == nil {
		err = s.describe()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the segment's files. Its description stays valid.
func (s *Segment) Close() error { return s.smoosh.close() }
