package ogham

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

// sweptChange is a change to crash. Each starts from sweepStart, but for the first.
type sweptChange struct {
	name string
	run  func(t *testing.T, s *Store) error
}

var sweptChanges = []sweptChange{
	{"first ingest", func(t *testing.T, s *Store) error {
		return ingest(t, s, TxOptions{}, watch{1, "a", 1}, watch{25, "a", 2})
	}},
	{"ingest", func(t *testing.T, s *Store) error {
		tx, err := beginWatches(s, TxOptions{}, watch{1, "a", 8}, watch{50, "a", 9})
		if err != nil {
			return err
		}
		noError(t, tx.SetCheckpoint("log", "2"))
		return tx.Commit(t.Context())
	}},
	{"replace", func(t *testing.T, s *Store) error {
		return ingest(t, s, TxOptions{Mode: ReplaceIntervals, Intervals: []query.Interval{hours(2, 48)}}, watch{3, "c", 7})
	}},
	{"compact", func(t *testing.T, s *Store) error {
		return errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{}))
	}},
	{"drop", func(t *testing.T, s *Store) error { return errorOf(viewsTable(s).Drop(t.Context(), hours(0, 26))) }},
	{"delete", func(t *testing.T, s *Store) error {
		return errorOf(viewsTable(s).Delete(t.Context(), query.Eq("show", "b")))
	}},
	{"erase", func(t *testing.T, s *Store) error { return errorOf(viewsTable(s).Erase(t.Context(), 1)) }},
	{"drop table", func(t *testing.T, s *Store) error { return s.DropTable(t.Context(), "views") }},
}

// swept keeps, in a short run, the one change that adds, rewrites and removes segments.
func swept() []sweptChange {
	if testing.Short() {
		return sweptChanges[2:3]
	}
	return sweptChanges
}

// start returns the disk that the change begins with, and the store's state before and after it.
func (c sweptChange) start(t *testing.T) (disk *memfs.FS, before, after string) {
	disk = memfs.New()
	if c.name != "first ingest" {
		s := quiet(t, disk)
		noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}, watch{2, "b", 2}, watch{25, "a", 1}, watch{26, "b", 3}))
		noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 4}, watch{27, "b", 5}), s.Close())
	}
	s := quiet(t, disk.Kill())
	before = stateOf(t, s)
	noError(t, c.run(t, s))
	if after = stateOf(t, s); after == before {
		t.Fatal("the change changes nothing")
	}
	return disk, before, after
}

func stateOf(t *testing.T, s *Store) string {
	t.Helper()
	if !slices.Contains(ok(s.Tables()), "views") {
		return "no table"
	}
	info := viewsInfo(t, s)
	return fmt.Sprint(watched(t, s), " in ", len(info.Segments), info.Checkpoints)
}

// recovers checks that a disk holds one of the states, and that the next writer keeps it and tidies up.
func recovers(t *testing.T, disk *memfs.FS, where string, states ...string) {
	t.Helper()
	if !isNew(t, disk, states) {
		return
	}
	s, err := open(disk, memDir, &Options{NoAutoCompaction: true, Workers: 1})
	if err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	defer s.Close()
	found := stateOf(t, s)
	if !slices.Contains(states, found) {
		t.Fatalf("%s: the store holds\n%s\nwhich is none of\n%q", where, found, states)
	}
	noError(t, errorOf(s.CreateTable("other", viewsSchema())))
	wantEqual(t, stateOf(t, s), found)
	wantTidy(t, s)
}

var recovered sync.Map

// isNew reports whether a test has yet to expect these states of these very files. Most cuts leave the same ones.
func isNew(t *testing.T, disk *memfs.FS, states []string) bool {
	digest := sha256.New()
	names, err := disk.ReadDir(memDir)
	fmt.Fprintf(digest, "%p %q %q %v", t, states, names, err)
	for _, name := range names {
		data := ok(disk.ReadFile(filepath.Join(memDir, name)))
		fmt.Fprintf(digest, "%d %s", len(data), data)
	}
	_, seen := recovered.LoadOrStore(string(digest.Sum(nil)), t) // holding t keeps its address from being reused
	return !seen
}

func nothingSurvives() bool { return false }

// powerCuts returns what a power cut might leave: the two extremes, and a few at random.
func powerCuts(disk *memfs.FS, random *rand.Rand) []*memfs.FS {
	images := []*memfs.FS{disk.PowerCut(nothingSurvives), disk.PowerCut(func() bool { return true })}
	for range 2 + scaled(4) {
		images = append(images, disk.PowerCut(func() bool { return random.IntN(2) == 0 }))
	}
	return images
}

func TestPowerCutAtEveryStep(t *testing.T) {
	for _, change := range swept() {
		t.Run(change.name, func(t *testing.T) {
			disk, before, after := change.start(t)
			random, steps := rand.New(rand.NewPCG(1, 2)), 0
			s := quiet(t, disk)
			disk.SetHook(func(op, path string) error {
				steps++
				for _, image := range powerCuts(disk, random) {
					recovers(t, image, fmt.Sprintf("cut before step %d, %s %s", steps, op, path), before, after)
				}
				return nil
			})
			noError(t, change.run(t, s))
			disk.SetHook(nil)
			for _, image := range powerCuts(disk, random) {
				recovers(t, image, "cut after success", after)
			}
			if steps < 10 {
				t.Fatalf("only %d steps were swept", steps)
			}
		})
	}
}

// A process dies, leaving things unsynced, and the power fails while the next writer clears up after it.
func TestKillAtEveryStepAndThenAPowerCut(t *testing.T) {
	for _, change := range swept() {
		t.Run(change.name, func(t *testing.T) {
			disk, before, after := change.start(t)
			random := rand.New(rand.NewPCG(3, 4))
			s := quiet(t, disk)
			disk.SetHook(func(op, path string) error {
				where, killed := fmt.Sprintf("killed before %s %s", op, path), disk.Kill()
				next := quiet(t, killed)
				tx := ok(next.Begin("other", viewsSchema(), TxOptions{}))
				for _, image := range powerCuts(killed, random)[:4] {
					recovers(t, image, where, before, after)
				}
				noError(t, tx.Commit(t.Context()))
				wantTidy(t, next)
				wantEqual(t, slices.Contains(ok(quiet(t, killed.PowerCut(nothingSurvives)).Tables()), "other"), true)
				return nil
			})
			noError(t, change.run(t, s))
			disk.SetHook(nil)
		})
	}
}

func TestFailureAtEveryStep(t *testing.T) {
	for _, change := range swept() {
		for _, lasting := range []bool{false, true}[:1+scaled(1)] {
			t.Run(fmt.Sprintf("%s, lasting %t", change.name, lasting), func(t *testing.T) {
				start, before, after := change.start(t)
				for step := 1; failStep(t, change, start.Kill(), step, lasting, before, after); step++ {
				}
			})
		}
	}
}

// failStep fails one step of a change, or all from there on, and reports whether it has so many.
func failStep(t *testing.T, change sweptChange, disk *memfs.FS, failing int, lasting bool, before, after string) bool {
	s, steps, where := quiet(t, disk), 0, ""
	files, _ := disk.ReadDir(memDir)
	disk.SetHook(func(op, path string) error {
		if steps++; steps == failing {
			where = fmt.Sprintf("step %d, %s %s", failing, op, path)
		}
		if steps == failing || lasting && steps > failing {
			return syscall.EIO
		}
		return nil
	})
	err := change.run(t, s)
	disk.SetHook(nil)
	states := []string{after}
	switch {
	case err != nil && !errors.Is(err, syscall.EIO):
		t.Fatalf("%s: the error hides its cause: %v", where, err)
	case errors.Is(err, ErrUnknownOutcome):
		states = append(states, before)
		wantIs(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}), ErrUnknownOutcome)
	case err != nil:
		states = []string{before}
		if now, _ := disk.ReadDir(memDir); !lasting && !slices.Equal(now, files) {
			t.Fatalf("%s: the files were %q, and are %q", where, files, now)
		}
	}
	if found := stateOf(t, s); !slices.Contains(states, found) {
		t.Fatalf("%s: after error %v the store holds %s", where, err, found)
	}
	for _, image := range powerCuts(disk, rand.New(rand.NewPCG(5, uint64(failing))))[:3] {
		recovers(t, image, where+", and then a power cut", states...)
	}
	if err != nil && !errors.Is(err, ErrUnknownOutcome) {
		noError(t, change.run(t, s))
		states = []string{after}
	}
	noError(t, s.Close())
	wantEqual(t, disk.Handles(), 0)
	recovers(t, disk, where, states...)
	return steps >= failing
}

func TestFullDisk(t *testing.T) {
	for _, change := range swept() {
		t.Run(change.name, func(t *testing.T) {
			start, before, after := change.start(t)
			for free := 0; ; free += 97 {
				disk := start.Kill()
				s := quiet(t, disk)
				files, _ := disk.ReadDir(memDir)
				disk.SetFreeSpace(free)
				err := change.run(t, s)
				if err == nil && free > 0 {
					wantEqual(t, stateOf(t, s), after)
					return
				}
				wantIs(t, err, syscall.ENOSPC)
				wantEqual(t, stateOf(t, s), before)
				if now, _ := disk.ReadDir(memDir); !slices.Equal(now, files) {
					t.Fatalf("with %d bytes free the files were %q, and are %q", free, files, now)
				}
			}
		})
	}
}

func TestFailedLastSyncDeletesNothing(t *testing.T) {
	compact := sweptChanges[3]
	disk, before, after := compact.start(t)
	s, renamed := quiet(t, disk), false
	segments := viewsInfo(t, s).Segments
	disk.SetHook(func(op, path string) error {
		if renamed && op == "syncdir" {
			return syscall.EIO
		}
		if op == "rename" {
			data, _ := disk.Kill().ReadFile(path)
			renamed = errorOf(manifest.Decode(data)) == nil
		}
		return nil
	})
	wantIs(t, compact.run(t, s), ErrUnknownOutcome)
	disk.SetHook(nil)
	wantIs(t, s.DropTable(t.Context(), "views"), ErrUnknownOutcome)
	noError(t, s.Close())
	for _, seg := range segments {
		noError(t, errorOf(disk.Stat(seg.Path)))
	}
	recovers(t, disk.PowerCut(nothingSurvives), "if the rename was lost", before)
	recovers(t, disk, "if it was not", after)
}
