// Package memfs is a filesystem in memory for tests. It knows which bytes and names have been
// synced, so it can show what a power cut would leave, and it can fail any step or fill up.
package memfs

import (
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/ogham/ogham/internal/vfs"
)

// FS implements vfs.FS. Every path is taken from its root.
type FS struct {
	mutex    sync.Mutex
	root     *node
	hook     Hook
	capacity int // negative for no limit
	handles  int
}

// Hook runs before each step, and fails the step by returning an error. op is the method's name in
// lower case. A hook may call the filesystem's own PowerCut.
type Hook func(op, path string) error

// New returns an empty filesystem.
func New() *FS { return &FS{root: newDirectory(), capacity: -1} }

// SetHook replaces the hook; nil removes it.
func (m *FS) SetHook(hook Hook) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.hook = hook
}

// SetFreeSpace lets the files grow by n more bytes in all. A negative n lifts the limit.
func (m *FS) SetFreeSpace(n int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.capacity = n; n >= 0 {
		m.capacity += m.root.size()
	}
}

// Handles returns the number of files, mappings and locks that have not been closed.
func (m *FS) Handles() int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.handles
}

func (m *FS) step(op, path string, run func() error) error {
	m.mutex.Lock()
	hook := m.hook
	m.mutex.Unlock()
	var err error
	if hook != nil {
		err = hook(op, path)
	}
	if err == nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		err = run()
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

func (m *FS) find(path string) (*node, error) {
	at := m.root
	for name := range strings.SplitSeq(filepath.ToSlash(filepath.Clean(path)), "/") {
		if name == "" || name == "." {
			continue
		}
		if at = at.names[name]; at == nil {
			return nil, fs.ErrNotExist
		}
	}
	return at, nil
}

// visit runs a step on an existing file or directory.
func (m *FS) visit(op, path string, run func(*node) error) error {
	return m.step(op, path, func() error {
		n, err := m.find(path)
		if err != nil {
			return err
		}
		return run(n)
	})
}

// attach gives a node a name that must be free.
func (m *FS) attach(path string, n *node) error {
	dir, err := m.find(filepath.Dir(path))
	switch name := filepath.Base(path); {
	case err != nil:
		return err
	case !dir.isDir():
		return syscall.ENOTDIR
	case dir.names[name] != nil:
		return fs.ErrExist
	default:
		dir.change(change{to: name, node: n})
		return nil
	}
}

// Create implements vfs.FS.
func (m *FS) Create(path string) (vfs.File, error) {
	f := &file{handle: handle{fs: m}, path: path, node: &node{}}
	if err := m.step("create", path, func() error { return f.open(m.attach(path, f.node)) }); err != nil {
		return nil, err
	}
	return f, nil
}

// Mkdir implements vfs.FS.
func (m *FS) Mkdir(path string) error {
	return m.step("mkdir", path, func() error { return m.attach(path, newDirectory()) })
}

// Link implements vfs.FS.
func (m *FS) Link(from, to string) error {
	return m.visit("link", from, func(n *node) error { return m.attach(to, n) })
}

// Rename implements vfs.FS, within one directory.
func (m *FS) Rename(from, to string) error {
	return m.visit("rename", from, func(n *node) error {
		if filepath.Dir(from) != filepath.Dir(to) {
			return syscall.EXDEV
		}
		dir, _ := m.find(filepath.Dir(from))
		dir.change(change{from: filepath.Base(from), to: filepath.Base(to), node: n})
		return nil
	})
}

// Remove implements vfs.FS.
func (m *FS) Remove(path string) error {
	return m.visit("remove", path, func(n *node) error {
		if len(n.names) > 0 {
			return syscall.ENOTEMPTY
		}
		dir, _ := m.find(filepath.Dir(path))
		dir.change(change{from: filepath.Base(path), node: n})
		return nil
	})
}

// ReadFile implements vfs.FS.
func (m *FS) ReadFile(path string) (data []byte, err error) {
	err = m.visit("readfile", path, func(n *node) error {
		data = slices.Clone(n.data)
		return nil
	})
	return data, err
}

// ReadStart implements vfs.FS.
func (m *FS) ReadStart(path string, dst []byte) error {
	return m.visit("readstart", path, func(n *node) error {
		if copy(dst, n.data) < len(dst) {
			return io.ErrUnexpectedEOF
		}
		return nil
	})
}

// ReadDir implements vfs.FS.
func (m *FS) ReadDir(path string) (names []string, err error) {
	err = m.visit("readdir", path, func(n *node) error {
		names = slices.Sorted(maps.Keys(n.names))
		return nil
	})
	return names, err
}

// Stat implements vfs.FS. Of the result's methods, only Size and IsDir may be called.
func (m *FS) Stat(path string) (info fs.FileInfo, err error) {
	err = m.visit("stat", path, func(n *node) error {
		info = fileInfo{size: int64(len(n.data)), dir: n.isDir()}
		return nil
	})
	return info, err
}

// SyncDir implements vfs.FS.
func (m *FS) SyncDir(path string) error {
	return m.visit("syncdir", path, func(n *node) error {
		n.syncedNames, n.unsynced = maps.Clone(n.names), nil
		return nil
	})
}

// Map implements vfs.FS. The mapping is a copy, and closing it spoils its bytes, so that a late reader shows.
func (m *FS) Map(path string) (vfs.Mapping, error) {
	mapped := &mapping{handle: handle{fs: m}}
	err := m.visit("map", path, func(n *node) error {
		// The allocator aligns a size that is a multiple of 8.
		mapped.data = append(make([]byte, 0, len(n.data)&^7+16), n.data...)
		return mapped.open(nil)
	})
	if err != nil {
		return nil, err
	}
	return mapped, nil
}

// Lock implements vfs.FS.
func (m *FS) Lock(path string) (io.Closer, error) {
	held := &lock{handle: handle{fs: m}}
	err := m.step("lock", path, func() (err error) {
		if held.node, err = m.find(path); err != nil {
			held.node = &node{}
			err = m.attach(path, held.node)
		}
		if held.node.locked {
			return vfs.ErrLocked
		}
		held.node.locked = true
		return held.open(err)
	})
	if err != nil {
		return nil, err
	}
	return held, nil
}
