package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/segment"
)

// The names in a store's directory, besides its segments'.
const (
	Name     = "MANIFEST"
	LockName = "LOCK"
)

// Dir is a store's directory. Any number may read it, and the one that holds its lock writes it.
type Dir struct {
	fs   vfs.FS
	path string
	log  *slog.Logger

	current atomic.Pointer[Manifest]
	// trusted says that no one else can have changed the manifest since current was stored.
	trusted atomic.Bool
	loading sync.Mutex

	mutex   sync.Mutex // guards the rest
	lock    io.Closer
	claims  int
	made    []string // what taking the lock created, outermost first
	unknown error
}

// NewDir returns the directory at a path, without touching it.
func NewDir(fs vfs.FS, path string, log *slog.Logger) *Dir {
	return &Dir{fs: fs, path: path, log: log}
}

// Path returns the path of a file in the directory.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, name) }

// Load returns the latest manifest, which is of generation 0 where there is no store. While that has
// not changed, it returns the same pointer, and costs the reading of a header.
func (d *Dir) Load() (*Manifest, error) {
	if d.trusted.Load() {
		return d.current.Load(), nil
	}
	if known := d.current.Load(); known != nil && d.startsWith(known.header) {
		return known, nil
	}
	d.loading.Lock()
	defer d.loading.Unlock()
	if known := d.current.Load(); d.trusted.Load() || known != nil && d.startsWith(known.header) {
		return d.current.Load(), nil
	}
	m, err := d.read()
	if err == nil {
		d.current.Store(m)
	}
	return m, err
}

// startsWith reports whether the file has this header. In any doubt it says no, and read finds out why.
func (d *Dir) startsWith(known header) bool {
	var found header
	return d.fs.ReadStart(d.Path(Name), found[:]) == nil && found == known
}

func (d *Dir) read() (*Manifest, error) {
	data, err := d.fs.ReadFile(d.Path(Name))
	if errors.Is(err, fs.ErrNotExist) {
		if committed, _, err := d.List(); err != nil || len(committed) == 0 {
			return &Manifest{}, err
		}
		// A manifest precedes the first segment, but both may have come since the first look.
		if data, err = d.fs.ReadFile(d.Path(Name)); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w: the file is missing, though there are segments; restore the store from a backup",
				d.Path(Name), segment.ErrCorrupt)
		}
	}
	if err != nil {
		return nil, err
	}
	m, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Path(Name), err)
	}
	return m, nil
}

// List returns the IDs of the files in the directory, in order. A missing directory has none.
func (d *Dir) List() (committed, pending []string, err error) {
	names, err := d.names()
	for _, name := range names {
		if id, isPending := ParseName(name); isPending {
			pending = append(pending, id)
		} else if id != "" {
			committed = append(committed, id)
		}
	}
	return committed, pending, err
}

func (d *Dir) names() ([]string, error) {
	names, err := d.fs.ReadDir(d.path)
	return names, ignoreMissing(err)
}
