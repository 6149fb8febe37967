package memfs

import (
	"io/fs"
	"syscall"
)

// handle counts something that must be closed.
type handle struct {
	fs     *FS
	closed bool
}

// open counts the handle unless making it failed. The caller holds the mutex.
func (h *handle) open(err error) error {
	if err == nil {
		h.fs.handles++
	}
	return err
}

func (h *handle) close(release func()) error {
	h.fs.mutex.Lock()
	defer h.fs.mutex.Unlock()
	if h.closed {
		return fs.ErrClosed
	}
	h.closed = true
	h.fs.handles--
	release()
	return nil
}

type file struct {
	handle
	path string
	node *node
}

func (f *file) Write(p []byte) (n int, err error) {
	err = f.fs.step("write", f.path, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		if n = len(p); f.fs.capacity >= 0 {
			n = max(0, min(n, f.fs.capacity-f.fs.root.size()))
		}
		if f.node.data = append(f.node.data, p[:n]...); n < len(p) {
			return syscall.ENOSPC
		}
		return nil
	})
	return n, err
}

func (f *file) Sync() error {
	return f.fs.step("sync", f.path, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		f.node.syncedBytes = len(f.node.data)
		return nil
	})
}

// Close lets the file go even when it fails, as close(2) does.
func (f *file) Close() error {
	if err := f.close(func() {}); err != nil {
		return err
	}
	return f.fs.step("close", f.path, func() error { return nil })
}

type mapping struct {
	handle
	data []byte
}

func (m *mapping) Bytes() []byte { return m.data }

func (m *mapping) Close() error {
	return m.close(func() {
		for i := range m.data {
			m.data[i] = 0xDB
		}
	})
}

type lock struct {
	handle
	node *node
}

func (l *lock) Close() error { return l.close(func() { l.node.locked = false }) }

type fileInfo struct {
	fs.FileInfo
	size int64
	dir  bool
}

func (i fileInfo) Size() int64 { return i.size }
func (i fileInfo) IsDir() bool { return i.dir }
