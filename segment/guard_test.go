//go:build unix

package segment_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/segment"
)

func mapped(t *testing.T, rows *column.Batch) *segment.Segment {
	path := filepath.Join(t.TempDir(), "mapped.seg")
	must(0, os.WriteFile(path, segtest.Write(t, rows, segment.Meta{Dimensions: []string{"tags"}}), 0o600))
	seg := must(segment.Open(vfs.OS, path))
	t.Cleanup(seg.Release)
	return seg
}

func TestCutsUnderAMappingAreDamage(t *testing.T) {
	batch, _ := segtest.Sample(0, 1500)
	for _, warm := range []bool{false, true} {
		seg := mapped(t, batch)
		if warm && seg.Verify(nil) != nil {
			t.Fatal("unsound before any cut")
		}
		for _, size := range []int64{seg.Size() - 1, seg.Size() / 2, 5000, 0} {
			must(0, os.Truncate(seg.Path(), size))
			for _, name := range batch.Names {
				for _, answer := range segtest.Ask(seg, name) {
					_ = addressOf(t, answer.Err, int(seg.Size()))
				}
			}
			if seg.Verify(nil) == nil {
				t.Errorf("cut to %d bytes, it still verifies", size)
			}
			_, err := segment.Open(vfs.OS, seg.Path())
			_ = addressOf(t, err, int(size))
		}
	}
}

func TestFaultInsideAKernel(t *testing.T) {
	// Blocks of 1,536 bytes put the first unreadable byte in the middle of one.
	const rows = 128 << 10
	longs := make([]int64, rows)
	for i := range longs {
		longs[i] = int64(i % 2 * 4095)
	}
	seg := mapped(t, one("n", column.Longs(longs...)))
	cursor, all := seg.Column("n").NewCursor(), column.Selection{To: rows}
	must(cursor.Read(all))
	must(0, os.Truncate(seg.Path(), 64<<10))
	var stack string
	err := seg.Guard(func() error {
		defer func() { stack = string(debug.Stack()) }()
		_, err := cursor.Read(all)
		return err
	})
	if damage := addressOf(t, err, int(seg.Size())); damage.Column != "n" || damage.Offset < 64<<10 {
		t.Errorf("got %v", err)
	}
	if !strings.Contains(stack, "kernel.unpack64AVX2") && !strings.Contains(stack, "kernel.unpackGeneric") {
		t.Errorf("the fault was not in the assembly or its twin:\n%s", stack)
	}
}

func TestACutOutranksWhatItsZerosCause(t *testing.T) {
	seg := mapped(t, one("s", column.Strings("a", "b")))
	d := must(seg.Column("s").NewCursor().Dictionary())
	must(0, os.Truncate(seg.Path(), seg.Layout()[2].Offset+4))
	for _, read := range []func() error{
		func() error { return errors.New(d.At(1)) }, // now ends before it starts
		func() error { return errors.New("something else") },
		func() error { return nil },
	} {
		_ = addressOf(t, seg.Guard(read), int(seg.Size()))
	}
}

func TestGuardClaimsOnlyItsOwnFaults(t *testing.T) {
	outer, inner := mapped(t, one("s", column.Strings("a"))), mapped(t, one("s", column.Strings("a")))
	must(0, os.Truncate(outer.Path(), 0))
	err := outer.Guard(func() error {
		err := inner.Guard(func() error {
			_, _, err := outer.Column("s").Search("a")
			return err
		})
		t.Errorf("the inner guard returned %v", err)
		return nil
	})
	if addressOf(t, err, int(outer.Size())).Path != outer.Path() {
		t.Errorf("got %v", err)
	}

	defer func() {
		if cause := recover(); cause != "mistake" || debug.SetPanicOnFault(false) {
			t.Errorf("recovered %v, or faults still panic", cause)
		}
	}()
	_ = inner.Guard(func() error { panic("mistake") })
}

type countingFS struct {
	vfs.FS
	vfs.Mapping
	closed int
}

func (c *countingFS) Map(path string) (_ vfs.Mapping, err error) {
	c.Mapping, err = c.FS.Map(path)
	return c, err
}

func (c *countingFS) Close() error {
	c.closed++
	return c.Mapping.Close()
}

func TestTheLastReferenceUnmaps(t *testing.T) {
	fs, path := &countingFS{FS: vfs.OS}, mapped(t, one("s", column.Strings("a"))).Path()
	seg := must(segment.Open(fs, path))
	if !seg.Acquire() {
		t.Fatal("cannot acquire an open segment")
	}
	if seg.Release(); fs.closed != 0 {
		t.Fatal("unmapped with a reference left")
	}
	if seg.Release(); fs.closed != 1 || seg.Acquire() || !errors.Is(seg.Guard(nil), segment.ErrClosed) {
		t.Errorf("unmapped %d times, or still usable", fs.closed)
	}
	if seg.Fields()[0].Name != "s" || seg.Meta().Dimensions[0] != "tags" {
		t.Error("the footer did not outlive the mapping")
	}

	must(0, os.Truncate(path, 50))
	if _, err := segment.Open(fs, path); err == nil || fs.closed != 2 {
		t.Errorf("a failed Open gave %v, and left the count of unmappings at %d", err, fs.closed)
	}
}
