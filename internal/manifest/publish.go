package manifest

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
)

// ErrUnknownOutcome marks a commit that may or may not survive a power cut.
var ErrUnknownOutcome = errors.New("the outcome of a commit is unknown")

// NewID returns an ID for a file. It is random, so that no name is reused, even after a crash or a restore.
func NewID() string {
	var id [idBytes]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Sync makes the names of pending files durable.
func (d *Dir) Sync() error { return d.fs.SyncDir(d.path) }

// Publish makes next the manifest, durably. The segments that it adds must be synced, under their
// pending names. It returns them, and those that it drops, whose files the caller then removes.
// The caller holds a claim, and makes one call at a time.
//
// After an error nothing has changed, unless the error is ErrUnknownOutcome: then no file may be
// deleted, and every later claim and commit fails alike.
func (d *Dir) Publish(next *Manifest) (added, dropped []Segment, err error) {
	if err := d.Unknown(); err != nil {
		return nil, nil, err
	}
	before := d.current.Load()
	added = onlyIn(next, before)
	// Only a manifest tells the segments of a first commit that failed from those of a store that lost it.
	if before.header == (header{}) && len(added) > 0 {
		if err := d.replace(&Manifest{}); err != nil {
			return nil, nil, err
		}
	}
	renamed, err := d.promote(added)
	if err == nil {
		err = d.replace(next)
	}
	if err != nil && !errors.Is(err, ErrUnknownOutcome) {
		d.demote(renamed)
	}
	return added, onlyIn(before, next), err
}

func onlyIn(m, other *Manifest) (only []Segment) {
	shared := other.IDs()
	for _, t := range m.Tables {
		for _, s := range t.Segments {
			if !shared[s.ID] {
				only = append(only, s)
			}
		}
	}
	return only
}

func (d *Dir) promote(segments []Segment) (renamed []Segment, err error) {
	for i, s := range segments {
		if err := d.fs.Rename(d.Path(PendingName(s.ID)), d.Path(FileName(s.ID))); err != nil {
			return segments[:i], err
		}
	}
	if len(segments) == 0 {
		return nil, nil
	}
	// Otherwise the new manifest could reach the disk before the names that it lists.
	return segments, d.Sync()
}

// demote lets a failed commit be tried again. A file that it cannot rename is an unlisted leftover.
func (d *Dir) demote(segments []Segment) {
	for _, s := range segments {
		if err := d.fs.Rename(d.Path(FileName(s.ID)), d.Path(PendingName(s.ID))); err != nil {
			d.Remove(FileName(s.ID))
		}
	}
}

func (d *Dir) replace(next *Manifest) error {
	data, err := next.Encode()
	if err != nil {
		return err
	}
	temporary := PendingName(NewID())
	if err := d.WriteFile(temporary, data); err != nil {
		return err
	}
	if err := d.fs.Rename(d.Path(temporary), d.Path(Name)); err != nil {
		// A network filesystem can report a failure for a rename that happened.
		if _, gone := d.fs.Stat(d.Path(temporary)); gone != nil {
			return d.doubt(err)
		}
		d.Remove(temporary)
		return err
	}
	// Until the directory is synced, a power cut can undo the rename.
	if err := d.Sync(); err != nil {
		return d.doubt(err)
	}
	next.header = header(data)
	d.current.Store(next)
	return nil
}

// WriteFile writes and syncs a new file, or leaves none.
func (d *Dir) WriteFile(name string, data []byte) error {
	file, err := d.fs.Create(d.Path(name))
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		d.Remove(name)
	}
	return err
}

func (d *Dir) doubt(cause error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.trusted.Store(false)
	d.unknown = fmt.Errorf("store %s: %w, so reopen the store and see whether it is there: %w", d.path, ErrUnknownOutcome, cause)
	d.log.Error("a commit could not be made durable; writes are refused until the store is reopened", "error", cause)
	return d.unknown
}

// Unknown returns the error of the commit whose outcome is unknown, if there was one.
func (d *Dir) Unknown() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.unknown
}
