package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// A job is a folder in the store's directory that any process may make and fill, without the lock.
// It holds a manifest, a hard link to each segment that the manifest lists, and pending files.
// Its name says when it expires, so that a job that died at any step can be cleared.
const jobSuffix = ".job"

// NewJobID returns the ID of a job that expires at a time.
func NewJobID(expires time.Time) string { return fmt.Sprintf("%d-%s", expires.UnixMilli(), NewID()) }

// JobExpiry returns when a job expires, or false if id is not a job's.
func JobExpiry(id string) (time.Time, bool) {
	digits, random, _ := strings.Cut(id, "-")
	millis, err := strconv.ParseUint(digits, 10, 63)
	return time.UnixMilli(int64(millis)).UTC(), err == nil && validID(random)
}

// JobExpired reports whether a job's time has run out.
func JobExpired(id string) bool {
	expires, _ := JobExpiry(id)
	return !time.Now().Before(expires)
}

// JobFolder returns the name of a job's folder, or "" for no job.
func JobFolder(id string) string {
	if id == "" {
		return ""
	}
	return id + jobSuffix
}

// Job returns a job's folder, without touching it. For no job that is the directory itself.
func (d *Dir) Job(id string) *Dir {
	if id == "" {
		return d
	}
	return NewDir(d.fs, d.Path(JobFolder(id)), d.log)
}

// Jobs returns the IDs of the folders of jobs, expired ones included.
func (d *Dir) Jobs() (ids []string, err error) {
	names, err := d.names()
	for _, name := range names {
		id, isJob := strings.CutSuffix(name, jobSuffix)
		if _, valid := JobExpiry(id); isJob && valid {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// ClearExpiredJobs removes the jobs whose time has run out. One that it cannot waits for the next call.
func (d *Dir) ClearExpiredJobs() error {
	ids, err := d.Jobs()
	for _, id := range ids {
		if !JobExpired(id) {
			continue
		}
		if err := d.Job(id).Destroy(); err != nil {
			d.log.Warn("cannot remove an expired job", "job", id, "error", err)
		} else {
			d.log.Info("removed an expired job", "job", id)
		}
	}
	return err
}

// Make creates a job's folder, durably.
func (d *Dir) Make() error { return d.makeDirectory(d.path) }

// Hold writes a job's manifest, once the segments that it lists are linked.
func (d *Dir) Hold(m *Manifest) error {
	data, err := m.Encode()
	if err == nil {
		err = d.WriteFile(Name, data)
	}
	if err != nil {
		return err
	}
	return d.Sync()
}

// Destroy removes a job's folder. Its manifest goes first, which ends the job whatever fails next.
func (d *Dir) Destroy() error {
	if err := ignoreMissing(d.fs.Remove(d.Path(Name))); err != nil {
		return err
	}
	names, err := d.names()
	for _, name := range names {
		err = errors.Join(err, ignoreMissing(d.fs.Remove(d.Path(name))))
	}
	if err != nil {
		return err
	}
	return ignoreMissing(d.fs.Remove(d.path))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
