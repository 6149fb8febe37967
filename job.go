package ogham

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/ogham/ogham/internal/manifest"
)

// Job is work that several processes share, on a filesystem that has hard links. None of them needs
// the writer's lock, but for the one that commits. Until a job ends or expires, no writer removes
// the segments that it holds or those that its transactions prepare.
type Job struct {
	store *Store
	id    string
	dir   *manifest.Dir
}

// StartJob starts a job that holds some tables as they are now. One that only writes needs none.
// The lifetime bounds how long a job that dies keeps its disk space, so make it generous.
func (s *Store) StartJob(lifetime time.Duration, tables ...string) (*Job, error) {
	if lifetime <= 0 {
		return nil, fmt.Errorf("a job cannot live for %s", lifetime)
	}
	j := s.job(manifest.NewJobID(time.Now().Add(lifetime)))
	err := s.writeUnlocked(func() error {
		if err := s.dir.ClearExpiredJobs(); err != nil {
			return err
		}
		err := s.read(func(m *manifest.Manifest) error { return j.hold(m, tables) })
		if err != nil {
			_ = j.dir.Destroy() // or else it expires
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return j, nil
}

func (s *Store) job(id string) *Job { return &Job{s, id, s.dir.Job(id)} }

func (j *Job) hold(m *manifest.Manifest, tables []string) error {
	s := j.store
	held := &manifest.Manifest{Generation: m.Generation, Tables: map[string]*manifest.Table{}}
	for _, name := range tables {
		if held.Tables[name] = m.Tables[name]; m.Tables[name] == nil {
			return s.noTable(m, name)
		}
	}
	if err := j.dir.Make(); err != nil {
		return err
	}
	for id, listed := range held.Segments() {
		name := manifest.FileName(id)
		if err := s.fs.Link(s.dir.Path(name), j.dir.Path(name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return missingIsDamage(err, listed)
		}
	}
	return j.dir.Hold(held)
}

// Job returns a job that any process started, or ErrNoJob.
func (s *Store) Job(id string) (*Job, error) {
	if _, valid := manifest.JobExpiry(id); !valid { // it becomes a path
		return nil, fmt.Errorf("%w: %.80q is not the ID of one", ErrNoJob, id)
	}
	j := s.job(id)
	if err := j.check(); err != nil {
		return nil, err
	}
	return j, nil
}

// Jobs returns the jobs that have not expired or been removed, in order of expiry.
func (s *Store) Jobs() (jobs []*Job, err error) {
	ids, err := s.dir.Jobs()
	for _, id := range slices.DeleteFunc(ids, manifest.JobExpired) {
		jobs = append(jobs, s.job(id))
	}
	return jobs, err
}

func (j *Job) check() error {
	if manifest.JobExpired(j.id) {
		return fmt.Errorf("%w: %s expired at %s", ErrNoJob, j.id, j.Expires().Format(time.RFC3339))
	}
	_, err := j.store.fs.Stat(j.dir.Path(manifest.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s has ended, or is not of this store", ErrNoJob, j.id)
	}
	return err
}

// ID returns what other processes give to Store.Job.
func (j *Job) ID() string { return j.id }

// Expires returns the end of the job's lifetime.
func (j *Job) Expires() time.Time {
	expires, _ := manifest.JobExpiry(j.id)
	return expires
}

// Snapshot returns the tables that the job holds, which are the same in every process. It maps
// only the segments that its queries read.
func (j *Job) Snapshot() (*Snapshot, error) {
	m, err := j.dir.Load()
	if err := cmp.Or(j.check(), err); err != nil { // checked last, as a job that has just ended loads as empty
		return nil, err
	}
	held := j.store.mappings.lease(j.dir, nil)
	return &Snapshot{reads: reads{store: j.store, pin: &pin{manifest: m, held: held}}}, nil
}

// Part is Snapshot with only the segments of these IDs, so that each worker can stream a share of the rows.
func (j *Job) Part(segments []string) (*Snapshot, error) {
	snapshot, err := j.Snapshot()
	if err != nil {
		return nil, err
	}
	whole, wanted := snapshot.pin.manifest, map[string]bool{}
	held := whole.IDs()
	for _, id := range segments {
		if wanted[id] = true; !held[id] {
			snapshot.Close()
			return nil, fmt.Errorf("job %s holds no segment %.80q", j.id, id)
		}
	}
	part := &manifest.Manifest{Generation: whole.Generation, Tables: map[string]*manifest.Table{}}
	for name, t := range whole.Tables {
		share := *t
		share.Segments = slices.DeleteFunc(slices.Clone(t.Segments), func(seg manifest.Segment) bool { return !wanted[seg.ID] })
		part.Tables[name] = &share
	}
	snapshot.pin.manifest = part
	return snapshot, nil
}

// Begin is Store.Begin for a transaction that ends with Prepare. Store.Commit takes a job's
// transactions together and once: what it is not given goes when the job ends.
func (j *Job) Begin(table string, schema Schema, options TxOptions) (*Tx, error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	return j.store.begin(table, &schema, options, j)
}

// End removes what the job holds, and what it prepared but did not commit. It may be repeated.
func (j *Job) End() error { return j.store.writeUnlocked(j.dir.Destroy) }
