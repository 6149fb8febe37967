package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/ogham/ogham/internal/vfs"
)

// Claim makes the caller a writer until it calls Unclaim. The first claim creates the directory,
// takes its lock and clears what earlier writers left behind.
func (d *Dir) Claim() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.unknown != nil {
		return d.unknown
	}
	if d.lock == nil {
		if err := d.take(); err != nil {
			d.giveBack()
			return err
		}
	}
	d.claims++
	return nil
}

// Unclaim ends a claim. A store keeps its lock until Close, but when nothing has ever been
// committed, the last writer to leave removes all that the first one made.
func (d *Dir) Unclaim() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.claims--; d.claims > 0 || d.unknown != nil || d.current.Load().Generation > 0 {
		return
	}
	if committed, pending, err := d.List(); err != nil || len(committed)+len(pending) > 0 {
		return
	}
	// The manifest must outlast the segments of a failed commit, or a power cut would leave a store that has lost it.
	if d.current.Load().header == (header{}) || d.fs.SyncDir(d.path) == nil && d.Remove(Name) {
		d.giveBack()
	}
}

// Close releases the lock.
func (d *Dir) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.unlock()
}

func (d *Dir) unlock() error {
	lock := d.lock
	d.trusted.Store(false)
	if d.lock = nil; lock == nil {
		return nil
	}
	return lock.Close()
}

func (d *Dir) giveBack() {
	for _, path := range slices.Backward(d.made) {
		_ = d.fs.Remove(path) // a directory stays if someone else has put a file in it
	}
	d.made = nil
	_ = d.unlock()
}

func (d *Dir) take() error {
	if err := d.makeDirectory(d.path); err != nil {
		return err
	}
	if err := d.takeLock(); err != nil {
		return err
	}
	// The last writer may have died before it synced. What it left must be durable before anything is deleted on its word.
	if err := d.Sync(); err != nil {
		return err
	}
	d.loading.Lock()
	defer d.loading.Unlock()
	m, err := d.read()
	if err == nil && m.Generation == 0 {
		err = d.syncAncestors()
	}
	if err != nil {
		return err
	}
	d.current.Store(m)
	d.trusted.Store(true)
	return d.clearLeftovers(m)
}

func (d *Dir) makeDirectory(path string) error {
	if _, err := d.fs.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := d.makeDirectory(filepath.Dir(path)); err != nil {
		return err
	}
	if err := d.fs.Mkdir(path); err == nil {
		d.made = append(d.made, path)
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.fs.SyncDir(filepath.Dir(path))
}

// syncAncestors makes a new store's path durable, whoever made it. A directory that cannot be read
// or synced at all is not one that a writer has just made.
func (d *Dir) syncAncestors() error {
	for path := d.path; path != filepath.Dir(path); path = filepath.Dir(path) {
		err := d.fs.SyncDir(filepath.Dir(path))
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return nil
}

func (d *Dir) takeLock() (err error) {
	path := d.Path(LockName)
	_, absent := d.fs.Stat(path)
	if d.lock, err = d.fs.Lock(path); errors.Is(err, vfs.ErrLocked) {
		return fmt.Errorf("store %s: %w", d.path, vfs.ErrLocked)
	} else if err != nil {
		return err
	}
	if errors.Is(absent, fs.ErrNotExist) {
		d.made = append(d.made, path)
	}
	// A writer that gave up on a new store may have removed the file between our opening and our locking it.
	if _, err = d.fs.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("store %s: %w", d.path, vfs.ErrLocked)
	}
	return err
}

func (d *Dir) clearLeftovers(m *Manifest) error {
	committed, pending, err := d.List()
	if err != nil {
		return err
	}
	var leftovers []string
	for _, id := range pending {
		leftovers = append(leftovers, PendingName(id))
	}
	live := m.IDs()
	var unlisted []string
	for _, id := range committed {
		if !live[id] {
			unlisted = append(unlisted, FileName(id))
		}
	}
	if missing := len(live) - (len(committed) - len(unlisted)); missing == 0 {
		leftovers = append(leftovers, unlisted...)
	} else {
		// This may be an old manifest put back by hand, and then the unlisted files hold the data.
		d.log.Error("segments are missing, so unlisted ones are kept", "missing", missing, "unlisted", len(unlisted))
	}
	for _, name := range leftovers {
		if d.Remove(name) {
			d.log.Info("removed a leftover file", "file", name)
		}
	}
	return d.ClearExpiredJobs()
}

// Remove deletes a file and reports whether it is gone. One that stays is a leftover for the next writer.
func (d *Dir) Remove(name string) bool {
	if err := ignoreMissing(d.fs.Remove(d.Path(name))); err != nil {
		d.log.Warn("cannot remove a file", "error", err)
		return false
	}
	return true
}

// Discard deletes segments that no commit lists.
func (d *Dir) Discard(segments []Segment) {
	for _, s := range segments {
		d.Remove(PendingName(s.ID))
	}
}
