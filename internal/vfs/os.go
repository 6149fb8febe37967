package vfs

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/edsrzf/mmap-go"
	"github.com/gofrs/flock"
)

// OS is the operating system's filesystem.
var OS FS = osFS{}

type osFS struct{}

func (osFS) Create(path string) (File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (osFS) ReadFile(path string) ([]byte, error)  { return os.ReadFile(path) }
func (osFS) Rename(from, to string) error          { return os.Rename(from, to) }
func (osFS) Link(from, to string) error            { return os.Link(from, to) }
func (osFS) Remove(path string) error              { return os.Remove(path) }
func (osFS) Mkdir(path string) error               { return os.Mkdir(path, 0o777) }
func (osFS) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
func (osFS) SyncDir(path string) error             { return syncDir(path) }

func (osFS) ReadStart(path string, dst []byte) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.ReadFull(f, dst)
	return err
}

func (osFS) ReadDir(path string) ([]string, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, nil
}

func (osFS) Lock(path string) (io.Closer, error) {
	lock := flock.New(path, flock.SetPermissions(0o666))
	taken, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !taken {
		return nil, &fs.PathError{Op: "lock", Path: path, Err: ErrLocked}
	}
	return lock, nil
}

func (osFS) Map(path string) (Mapping, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var region mmap.MMap
	switch size := info.Size(); {
	case !info.Mode().IsRegular():
		err = errors.New("not a regular file")
	case size > math.MaxInt:
		err = errors.New("too large for this machine's address space")
	case size > 0: // the system refuses to map nothing
		region, err = mmap.MapRegion(f, int(size), mmap.RDONLY, 0, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "map", Path: path, Err: err}
	}
	return &osMapping{region}, nil
}

type osMapping struct{ region mmap.MMap }

func (m *osMapping) Bytes() []byte { return m.region }

func (m *osMapping) Close() error {
	if m.region == nil {
		return nil
	}
	return m.region.Unmap()
}
