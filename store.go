package ogham

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/vfs"
)

// What the zero Options select.
const (
	DefaultIngestBudget    = 512 << 20
	DefaultQueryBudget     = 2 << 30
	DefaultMaxSegmentRows  = 5_000_000
	DefaultMaxSegmentBytes = 1 << 30
)

// Options tunes a store. The zero value is durable, bounded and uses every core.
type Options struct {
	// ReadOnly refuses writes, and makes Open return ErrNoStore for a directory that is no store.
	ReadOnly bool
	// Workers is the number of goroutines that one query or transaction may use.
	Workers int
	// IngestBudget is the bytes that each transaction or compaction holds before it spills to disk.
	IngestBudget int64
	// QueryBudget is the bytes that each query may hold, and its Result too, or else fail with ErrMemoryBudget.
	QueryBudget int64
	// MaxSegmentRows and MaxSegmentBytes split a partition into several segments.
	MaxSegmentRows  int
	MaxSegmentBytes int64
	// NoAutoCompaction stops small segments being merged in the background after commits.
	NoAutoCompaction bool
	// Logger hears of commits, compactions and faults. Nil logs nothing.
	Logger *slog.Logger
}

// Store is a directory of tables.
type Store struct {
	reads
	options   Options
	fs        vfs.FS
	path      string
	dir       *manifest.Dir
	mappings  mappings
	compactor compactor
	counters  counters

	// committing holds a token while a commit is being published. A channel lets a waiter be cancelled.
	committing chan struct{}
	// preparedMutex keeps two calls from moving or removing the files of one prepared transaction.
	preparedMutex sync.Mutex

	mutex  sync.Mutex
	closed bool
	calls  sync.WaitGroup
	txs    map[*Tx]bool
	// close runs once, and makes every other caller wait for it.
	close func() error
}

// Open returns the store in a directory. options may be nil. Nothing is created, and no lock is
// taken, until the first write.
func Open(dir string, options *Options) (*Store, error) { return open(vfs.OS, dir, options) }

func open(fs vfs.FS, dir string, options *Options) (*Store, error) {
	s, err := newStore(fs, dir, *cmp.Or(options, &Options{}))
	if err != nil {
		return nil, err
	}
	m, err := s.dir.Load()
	if err == nil && m.Generation == 0 && s.options.ReadOnly {
		err = fmt.Errorf("%s: %w: it has no %s file", dir, ErrNoStore, manifest.Name)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func newStore(fs vfs.FS, dir string, o Options) (*Store, error) {
	if dir == "" {
		return nil, errors.New("a store needs the path of a directory")
	}
	if min(int64(o.Workers), o.IngestBudget, o.QueryBudget, int64(o.MaxSegmentRows), o.MaxSegmentBytes) < 0 {
		return nil, errors.New("a store's options cannot be negative")
	}
	path, err := filepath.Abs(dir) // the host may change its working directory
	if err != nil {
		return nil, err
	}
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.IngestBudget, o.QueryBudget = cmp.Or(o.IngestBudget, DefaultIngestBudget), cmp.Or(o.QueryBudget, DefaultQueryBudget)
	o.MaxSegmentRows, o.MaxSegmentBytes = cmp.Or(o.MaxSegmentRows, DefaultMaxSegmentRows), cmp.Or(o.MaxSegmentBytes, DefaultMaxSegmentBytes)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler)).With("store", path)
	s := &Store{
		options: o, fs: fs, path: path, dir: manifest.NewDir(fs, path, o.Logger),
		committing: make(chan struct{}, 1), txs: map[*Tx]bool{},
	}
	s.store, s.close = s, sync.OnceValue(s.shutDown)
	s.mappings.init(s)
	s.compactor.init(s)
	return s, nil
}

// WaitForCompaction returns once no merge is running or due in the background.
func (s *Store) WaitForCompaction() { s.compactor.wait() }

// Close waits for running calls, rolls back open transactions, and releases the mappings and the lock.
// It first makes the merges that commits have left due, though it starts none after a second.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	s.mutex.Lock()
	s.closed = true
	s.mutex.Unlock()
	s.calls.Wait()
	s.mutex.Lock()
	txs := slices.Collect(maps.Keys(s.txs))
	s.mutex.Unlock()
	for _, tx := range txs {
		tx.Rollback()
	}
	s.compactor.finish()
	s.mappings.close()
	return s.dir.Close()
}

// enter admits a call, which Close waits for until it calls leave.
func (s *Store) enter() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return fmt.Errorf("the store is %w", ErrClosed)
	}
	s.calls.Add(1)
	return nil
}

func (s *Store) leave() { s.calls.Done() }

// write runs a call that changes the store, under the directory's lock.
func (s *Store) write(run func() error) error {
	return s.writeUnlocked(func() error { return s.claimed(run) })
}

func (s *Store) claimed(run func() error) error {
	if err := s.dir.Claim(); err != nil {
		return err
	}
	defer s.dir.Unclaim()
	return run()
}

// writeUnlocked runs a call that makes or removes files, but leaves the manifest alone.
func (s *Store) writeUnlocked(run func() error) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.leave()
	if s.options.ReadOnly {
		return ErrReadOnly
	}
	return run()
}

// latest returns the newest manifest, and lets go of the mappings that it no longer lists.
func (s *Store) latest() (*manifest.Manifest, error) {
	m, err := s.dir.Load()
	if err == nil {
		s.mappings.follow(m)
	}
	return m, err
}
