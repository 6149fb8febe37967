// Package vfs is the few filesystem operations that Ogham uses, as an interface, so that tests can
// fail any one of them or cut the power between two.
package vfs

import (
	"errors"
	"io"
	"io/fs"
)

// ErrLocked reports that another holds the lock.
var ErrLocked = errors.New("locked by another writer")

// FS is a filesystem, safe for concurrent use. Its errors match fs.ErrNotExist and fs.ErrExist as
// those of package os do.
//
// A file's bytes survive a power cut only after its Sync, and a change to a directory's names only
// after SyncDir.
type FS interface {
	// Create makes a new file, and fails if the name is taken.
	Create(path string) (File, error)
	ReadFile(path string) ([]byte, error)
	// ReadStart fills dst with a file's first bytes, and fails if it has fewer.
	ReadStart(path string, dst []byte) error
	// Map returns a file's bytes, which outlive its removal. It keeps no descriptor open.
	Map(path string) (Mapping, error)
	// Rename replaces any file at to, atomically.
	Rename(from, to string) error
	// Link gives a file a second name, and fails if that is taken.
	Link(from, to string) error
	// Remove deletes a file or an empty directory.
	Remove(path string) error
	// Mkdir makes one directory, and fails if the name is taken or the parent is missing.
	Mkdir(path string) error
	// ReadDir returns the names in a directory, sorted.
	ReadDir(path string) ([]string, error)
	Stat(path string) (fs.FileInfo, error)
	SyncDir(path string) error
	// Lock takes an exclusive lock on a file, making it if need be, until Close or the end of the
	// process. It does not wait: if the lock is held, its error matches ErrLocked.
	Lock(path string) (io.Closer, error)
}

// File is a new file, open for writing.
type File interface {
	io.WriteCloser
	Sync() error
}

// Mapping is a file in memory.
type Mapping interface {
	// Bytes is read-only, starts on an 8-byte boundary and lives until Close. Reading it faults if
	// the file has shrunk or its disk fails.
	Bytes() []byte
	Close() error
}
