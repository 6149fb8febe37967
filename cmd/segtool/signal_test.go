//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

const batchEvents = 3000

// process is a store that real segtool processes write.
type process struct {
	t           *testing.T
	store, spec string
}

func newProcess(t *testing.T) process {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	p := process{t, filepath.Join(t.TempDir(), "store"), filepath.Join(t.TempDir(), "spec.json")}
	const spec = `{"dataSource": "t", "timestampSpec": {"column": "at"}, "dimensionsSpec": {"dimensions": ["batch"]},
		"metricsSpec": [{"type": "count", "name": "events"}, {"type": "thetaSketch", "name": "ids", "fieldName": "id"}]}`
	if err := os.WriteFile(p.spec, []byte(spec), 0o666); err != nil {
		t.Fatal(err)
	}
	return p
}

// batch is events over six days, so that a commit has six segments.
func batch(number, events int) []byte {
	text := []byte("at,batch,id\n")
	for i := range events {
		text = fmt.Appendf(text, "%d,%d,%d\n", i%6*86_400_000, number, i)
	}
	return text
}

func (p process) ingest(number int, mode string) *exec.Cmd {
	cmd := exec.Command("segtool", "ingest", p.store, "--spec", p.spec, mode, "--checkpoint", fmt.Sprint("batch=", number), "-")
	cmd.Stdin = bytes.NewReader(batch(number, batchEvents))
	return cmd
}

func (p process) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// state verifies the store, and returns its batches, which must each be whole, its checkpoint and its leftovers.
func (p process) state() (batches map[string]bool, checkpoint string, leftovers []string) {
	p.t.Helper()
	found, err := ogham.Verify(p.t.Context(), p.store)
	if p.check(err); len(found.Faults) > 0 {
		p.t.Fatal(found.Faults)
	}
	batches = map[string]bool{}
	p.check(storeArg{p.store}.read(func(store *ogham.Store) error {
		result, err := store.Query(p.t.Context(), query.From("t").GroupBy("batch").Select(query.Sum("events"), query.Estimate(query.Theta("ids"))))
		p.check(err)
		for row := range result.Len() {
			values, _ := result.Values(row)
			if batches[values[0].(string)] = true; values[1] != int64(batchEvents) || values[2] != float64(batchEvents) {
				p.t.Fatalf("a batch is not whole: %v", values)
			}
		}
		info, err := store.Inspect(p.t.Context(), "t")
		if err == nil {
			checkpoint = info.Checkpoints["batch"]
		}
		return err
	}))
	return batches, checkpoint, found.Unlisted
}

// killAtFile runs a command, and kills it once the directory has shown a number of new names. It
// reports whether the command finished first.
func (p process) killAtFile(cmd *exec.Cmd, files int) (finished bool) {
	seen := map[string]bool{}
	look := func() int {
		entries, _ := os.ReadDir(p.store)
		for _, entry := range entries {
			seen[entry.Name()] = true
		}
		return len(seen)
	}
	files += look()
	p.check(cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for len(done) == 0 && look() < files {
		time.Sleep(50 * time.Microsecond)
	}
	_ = cmd.Process.Kill() // it may have ended
	err := <-done
	if err != nil && cmd.ProcessState.Exited() {
		p.t.Fatalf("%v: %v", cmd, err)
	}
	return err == nil
}

func TestKillLeavesTheOldOrTheNewState(t *testing.T) {
	p := newProcess(t)
	p.check(p.ingest(0, "--append").Run())
	before, last, _ := p.state()
	killed := 0
	for round := 1; round <= 42; round++ {
		name, cmd, want := fmt.Sprint(round), p.ingest(round, "--append"), len(before)+1
		switch round % 3 {
		case 1:
			cmd, want = p.ingest(round, "--replace"), 1
		case 0:
			name, cmd, want = last, exec.Command("segtool", "compact", p.store, "--table", "t", "--partition", []string{"P1D", "PT12H"}[round%2]), len(before)
		}
		finished := p.killAtFile(cmd, (round+2)/3)
		after, checkpoint, _ := p.state()
		isOld, isNew := checkpoint == last && fmt.Sprint(after) == fmt.Sprint(before), checkpoint == name && after[name] && len(after) == want
		if !isNew && (finished || !isOld) {
			t.Fatalf("%v (finished: %t) turned %v at %s into %v at %s", cmd, finished, before, last, after, checkpoint)
		}
		if before, last = after, checkpoint; !finished {
			killed++
		}
	}
	p.check(p.ingest(99, "--append").Run())
	if _, _, leftovers := p.state(); len(leftovers) > 0 || killed == 0 {
		t.Errorf("%d kills left %q", killed, leftovers)
	}
	t.Logf("%d of the commands were killed", killed)
}

func TestInterruptCancelsAndReleasesTheLock(t *testing.T) {
	p := newProcess(t)
	p.check(p.ingest(0, "--append").Run())
	cmd := p.ingest(1, "--append")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = nil, &stderr
	feed, err := cmd.StdinPipe()
	p.check(err)
	p.check(cmd.Start())
	// This is more than a pipe holds, so the command has begun its transaction when the write returns.
	_, err = feed.Write(batch(1, 50_000))
	p.check(err)
	if out, err := p.ingest(2, "--append").CombinedOutput(); err == nil || !bytes.Contains(out, []byte(ogham.ErrLocked.Error())) {
		t.Errorf("a second writer gave %v: %s", err, out)
	}
	p.check(cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted || stderr.String() != "segtool: interrupted\n" {
		t.Errorf("got %v: %s", err, &stderr)
	}
	if batches, checkpoint, leftovers := p.state(); len(batches) != 1 || checkpoint != "0" || len(leftovers) > 0 {
		t.Errorf("got %v at %s, and %q", batches, checkpoint, leftovers)
	}
	p.check(p.ingest(2, "--append").Run())
}
