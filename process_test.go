//go:build unix

package ogham

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
)

// inChild returns the store's directory, if this process is one that child started.
func inChild() (dir string, is bool) { return os.LookupEnv("OGHAM_TEST_STORE") }

// child returns a command that runs the calling test again, in another process.
func child(t *testing.T, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), ok(os.Executable()), append([]string{"-test.run=^" + t.Name() + "$", fmt.Sprint("-test.short=", testing.Short()), "--"}, args...)...)
	command.Env, command.Stderr = append(os.Environ(), "OGHAM_TEST_STORE="+dir), os.Stderr
	return command
}

// start skips the test under an emulator that cannot run its own binaries.
func start(t *testing.T, command *exec.Cmd) {
	err := command.Start()
	if errors.Is(err, syscall.ENOEXEC) {
		t.Skip(err)
	}
	noError(t, err)
}

func TestReadersInOtherProcessesDuringCompaction(t *testing.T) {
	commits := scaled(40)
	if dir, is := inChild(); is {
		s := openAt(t, vfs.OS, dir, Options{})
		wantIs(t, addPair(t, s, -1), ErrLocked)
		fmt.Println("reading")
		for seen := int64(0); seen < int64(commits); {
			seen = ok(countPairs(t, s, seen))
		}
		return
	}
	s := openAt(t, vfs.OS, t.TempDir(), Options{})
	noError(t, addPair(t, s, 0))
	var finish []func()
	for range 2 {
		reader := child(t, s.path)
		output := bufio.NewReader(ok(reader.StdoutPipe()))
		start(t, reader)
		wantEqual(t, ok(output.ReadString('\n')), "reading\n")
		finish = append(finish, func() {
			if rest := ok(io.ReadAll(output)); reader.Wait() != nil {
				t.Errorf("a reader failed: %s", rest)
			}
		})
	}
	for id := 1; id < commits; id++ {
		noError(t, addPair(t, s, id), errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{})))
	}
	for _, wait := range finish {
		wait()
	}
}

func TestAJobAcrossProcesses(t *testing.T) {
	if dir, is := inChild(); is {
		id, mine, out := flag.Arg(0), flag.Arg(1), flag.Arg(2)
		job := ok(openAt(t, vfs.OS, dir, Options{}).Job(id))
		partial := ok(ok(job.Snapshot()).ScanPartial(t.Context(), byHourAndShow, func(s SegmentInfo) bool { return s.ID == mine }))
		tx := ok(job.Begin("views", viewsSchema(), TxOptions{}))
		noError(t, tx.Add(hour(50), Row{"show": "new", "uid": mine}))
		noError(t, os.WriteFile(out+".partial", ok(partial.MarshalBinary()), 0o666))
		noError(t, os.WriteFile(out+".prepared", ok(ok(tx.Prepare(t.Context())).MarshalBinary()), 0o666))
		return
	}
	s := openAt(t, vfs.OS, t.TempDir(), Options{})
	noError(t, addPair(t, s, 1))
	job := ok(s.StartJob(time.Hour, "views"))
	snapshot := ok(job.Snapshot())
	noError(t, errorOf(viewsTable(s).Drop(t.Context(), query.AllTime)))
	var partials []*Partial
	var change Change
	for i, seg := range ok(snapshot.Segments(t.Context(), byHourAndShow)) {
		out := filepath.Join(t.TempDir(), "task")
		worker := child(t, s.path, job.ID(), seg.ID, out)
		start(t, worker)
		noError(t, worker.Wait())
		partials, change.Add = append(partials, new(Partial)), append(change.Add, new(Prepared))
		noError(t, partials[i].UnmarshalBinary(ok(os.ReadFile(out+".partial"))), change.Add[i].UnmarshalBinary(ok(os.ReadFile(out+".prepared"))))
	}
	wantEqual(t, ok(spellResult(snapshot.Finish(t.Context(), byHourAndShow, partials...))), "1h a 1 1; 25h b 1 1")
	noError(t, errorOf(s.Commit(t.Context(), change)), job.End())
	wantEqual(t, watched(t, s), "50h new 2 2")
	wantTidy(t, s)
}

// unsynced is the real filesystem without the wait for its disk.
type unsynced struct{ vfs.FS }

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error { return nil }

func (u unsynced) Create(path string) (vfs.File, error) {
	f, err := u.FS.Create(path)
	return unsyncedFile{f}, err
}

func TestManySegmentsWithFewDescriptors(t *testing.T) {
	var usual syscall.Rlimit
	noError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	noError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: usual.Max}))
	defer func() { noError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }()

	events := make([]watch, scaled(5000))
	for day := range events {
		events[day] = watch{float64(24 * day), "a", day}
	}
	s := openAt(t, unsynced{vfs.OS}, t.TempDir(), Options{})
	noError(t, ingest(t, s, TxOptions{}, events...))
	reader := openAt(t, vfs.OS, s.path, Options{ReadOnly: true})
	q, want := allEvents.Select(query.Theta("viewers")), fmt.Sprint(len(events), len(events))
	wantEqual(t, ask(t, reader, q), want)
	wantEqual(t, reader.Stats().MappedSegments, int64(len(events)))
	wantTidy(t, s)
	did := ok(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.All}))
	wantEqual(t, [2]int{did.Before.Segments, did.After.Segments}, [2]int{len(events), 1})
	wantEqual(t, ask(t, reader, q), want)
	wantEqual(t, reader.Stats().MappedSegments, 1)
}
