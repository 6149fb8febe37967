package memfs

import (
	"errors"
	"io/fs"
	"maps"
	"syscall"
	"testing"

	"github.com/ogham/ogham/internal/vfs"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, m *FS, path, synced, unsynced string) {
	t.Helper()
	f, err := m.Create(path)
	must(t, err)
	_, err = f.Write([]byte(synced))
	must(t, err, f.Sync())
	_, err = f.Write([]byte(unsynced))
	must(t, err, f.Close())
}

func contents(t *testing.T, m *FS) map[string]string {
	t.Helper()
	names, err := m.ReadDir("/")
	must(t, err)
	files := map[string]string{}
	for _, name := range names {
		data, err := m.ReadFile(name)
		must(t, err)
		files[name] = string(data)
	}
	return files
}

func TestPowerCutKeepsWhatWasSynced(t *testing.T) {
	m := New()
	create(t, m, "a", "old", "")
	create(t, m, "torn", "12", "3456")
	must(t, m.SyncDir("/"))
	create(t, m, "b", "new", "")
	must(t, m.Rename("b", "a"))
	for name, test := range map[string]struct {
		survivors []bool // b's creation, its renaming, and the halves of torn
		want      map[string]string
	}{
		"nothing":      {[]bool{false, false, false, false}, map[string]string{"a": "old", "torn": "12"}},
		"everything":   {[]bool{true, true, true, true}, map[string]string{"a": "new", "torn": "123456"}},
		"the earlier":  {[]bool{true, false, true, false}, map[string]string{"a": "old", "b": "new", "torn": "1234"}},
		"out of order": {[]bool{false, true, false, true}, map[string]string{"a": "new", "torn": "12\x00\x0056"}},
	} {
		for _, source := range []*FS{m, m.Kill()} {
			asked := 0
			got := contents(t, source.PowerCut(func() bool { asked++; return test.survivors[asked-1] }))
			if !maps.Equal(got, test.want) {
				t.Errorf("when %s survives: %q, want %q", name, got, test.want)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	m := New()
	create(t, m, "a", "12", "")
	lock, err := m.Lock("lock")
	must(t, err)
	f, err := m.Create("b")
	must(t, err)
	m.SetFreeSpace(3)
	m.SetHook(func(op, _ string) error { return map[string]error{"sync": syscall.EIO}[op] })
	second := func(_ any, err error) error { return err }
	for name, test := range map[string]struct{ got, want error }{
		"taken name":  {second(m.Create("a")), fs.ErrExist},
		"no parent":   {m.Mkdir("x/y"), fs.ErrNotExist},
		"second lock": {second(m.Lock("lock")), vfs.ErrLocked},
		"full":        {second(f.Write([]byte("1234"))), syscall.ENOSPC},
		"hook":        {f.Sync(), syscall.EIO},
	} {
		if !errors.Is(test.got, test.want) {
			t.Errorf("%s: %v, want %v", name, test.got, test.want)
		}
	}
	if got := contents(t, m)["b"]; got != "123" || m.Handles() != 2 {
		t.Errorf("b holds %q with %d handles open", got, m.Handles())
	}
	if must(t, f.Close(), lock.Close()); m.Handles() != 0 {
		t.Errorf("%d handles are open", m.Handles())
	}
}
