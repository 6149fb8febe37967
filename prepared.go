package ogham

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ogham/ogham/internal/manifest"
)

// Prepared is a transaction whose segments are written and synced, but not committed.
//
// That of a Job can be committed from its bytes by any process, until the job ends. Any other lasts
// until its Store is closed, after which the next writer clears its files.
type Prepared struct{ change manifest.Change }

// MarshalBinary returns the list of segments, with their schema and what else the commit needs.
func (p *Prepared) MarshalBinary() ([]byte, error) {
	if p.change.Table == nil {
		return nil, errNotPrepared
	}
	return p.change.Encode()
}

// UnmarshalBinary undoes MarshalBinary.
func (p *Prepared) UnmarshalBinary(data []byte) error {
	change, err := manifest.DecodeChange(data)
	if err != nil {
		return fmt.Errorf("prepared transaction: %w", err)
	}
	p.change = *change
	return nil
}

// Files returns the paths of the segments' files, from the store's directory.
func (p *Prepared) Files() (paths []string) {
	if p.change.Table != nil {
		for _, seg := range p.change.Table.Segments {
			paths = append(paths, filepath.Join(manifest.JobFolder(p.change.Job), manifest.PendingName(seg.ID)))
		}
	}
	return paths
}

// Replaces reports whether committing the transaction clears any stretch of time.
func (p *Prepared) Replaces() bool { return len(p.change.Replace) > 0 }

var errNotPrepared = errors.New("a Prepared must come from Tx.Prepare or UnmarshalBinary")

func changesOf(prepared []*Prepared) (changes []*manifest.Change, err error) {
	for _, p := range prepared {
		if p == nil || p.change.Table == nil {
			return nil, errNotPrepared
		}
		changes = append(changes, &p.change)
	}
	return changes, nil
}

// Change is one commit, over any number of tables.
type Change struct {
	// Add lists transactions, all of one Job or of none. Their modes apply to what was stored
	// before, not to one another.
	Add []*Prepared
	// Remove lists stored segments, as Inspect gave them. If one has gone, as compaction can make
	// it, the commit fails with ErrConflict.
	Remove []SegmentInfo
}

// Commit applies a change atomically. After an error its transactions are still prepared.
//
// A job commits once. The same transactions again succeed and change nothing, so after a crash or
// ErrUnknownOutcome the call can be repeated; any others are refused with ErrConflict. So are the
// segments of a transaction outside a job that was committed before.
func (s *Store) Commit(ctx context.Context, change Change) (report Report, err error) {
	changes, err := changesOf(change.Add)
	if err != nil {
		return report, err
	}
	if slices.ContainsFunc(changes, func(c *manifest.Change) bool { return c.Job != changes[0].Job }) {
		return report, errors.New("one commit cannot take the transactions of several jobs")
	}
	err = s.write(func() (err error) {
		s.preparedMutex.Lock()
		defer s.preparedMutex.Unlock()
		if len(changes) > 0 && changes[0].Job != "" {
			report, err = s.job(changes[0].Job).commit(ctx, changes, change.Remove)
		} else if err = s.checkPending(changes); err == nil {
			report, err = s.commitChanges(ctx, changes, change.Remove, nil)
		}
		return err
	})
	return report, err
}

// Discard removes the files of prepared transactions. It does nothing to one that was committed.
func (s *Store) Discard(prepared ...*Prepared) error {
	changes, err := changesOf(prepared)
	if err != nil {
		return err
	}
	return s.writeUnlocked(func() error {
		s.preparedMutex.Lock()
		defer s.preparedMutex.Unlock()
		for _, change := range changes {
			s.dir.Job(change.Job).Discard(change.Table.Segments)
		}
		return nil
	})
}

// commit gives the store its own links to the job's files, so that no crash takes them from the job.
func (j *Job) commit(ctx context.Context, changes []*manifest.Change, remove []SegmentInfo) (report Report, err error) {
	s := j.store
	digest, err := digestOf(changes)
	if err != nil {
		return report, err
	}
	m, err := s.latest()
	if err != nil {
		return report, err
	}
	if earlier, committed := m.Jobs[j.id]; committed && earlier != digest {
		return report, fmt.Errorf("%w: job %s has committed other transactions, and a job commits once", ErrConflict, j.id)
	} else if committed {
		report = s.reportOn(changes, &manifest.Manifest{})
		report.Repeated = true
		return report, nil
	}
	if err := j.check(); err != nil {
		return report, err
	}
	for _, change := range changes {
		s.dir.Discard(change.Table.Segments) // a failed attempt may have left links
		defer s.dir.Discard(change.Table.Segments)
		for _, seg := range change.Table.Segments {
			name := manifest.PendingName(seg.ID)
			if err := s.fs.Link(j.dir.Path(name), s.dir.Path(name)); err != nil {
				return report, missingIsConflict(err, seg)
			}
		}
	}
	if err := s.checkPending(changes); err != nil {
		return report, err
	}
	return s.commitChanges(ctx, changes, remove, func(next *manifest.Manifest) error {
		j.record(next, digest)
		return nil
	})
}

// record notes the job's commit, and forgets those of the jobs that can no longer be replayed.
func (j *Job) record(next *manifest.Manifest, digest string) {
	jobs := map[string]string{j.id: digest}
	maps.Copy(jobs, next.Jobs)
	maps.DeleteFunc(jobs, func(id, _ string) bool {
		if !manifest.JobExpired(id) {
			return false
		}
		_, err := j.store.fs.Stat(j.store.dir.Job(id).Path(manifest.Name)) // a clock can be set back
		return errors.Is(err, fs.ErrNotExist)
	})
	next.Jobs = jobs
}

// digestOf identifies a set of transactions, in any order.
func digestOf(changes []*manifest.Change) (string, error) {
	encoded := make([]string, len(changes))
	for i, change := range changes {
		data, err := change.Encode()
		if err != nil {
			return "", err
		}
		encoded[i] = string(data)
	}
	slices.Sort(encoded)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(encoded, "")))), nil
}

// checkPending compares the files with their descriptions, which may have travelled.
func (s *Store) checkPending(changes []*manifest.Change) error {
	for _, change := range changes {
		for _, listed := range change.Table.Segments {
			seg, err := s.openSegment(s.dir.Path(manifest.PendingName(listed.ID)), listed)
			if err != nil {
				return missingIsConflict(err, listed)
			}
			faults := columnFaults(change.Table, listed, seg)
			if seg.Release(); len(faults) > 0 {
				return faults[0]
			}
		}
	}
	return nil
}

func missingIsConflict(err error, seg manifest.Segment) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: prepared segment %s was committed or discarded before, or is not in this store", ErrConflict, seg.ID)
	}
	return err
}
