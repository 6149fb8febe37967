package vfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

func createOS(t *testing.T, path, content string) {
	t.Helper()
	f, err := OS.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = f.Write([]byte(content))
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestOSNames(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "table")
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := OS.Mkdir(dir); err != nil {
		t.Fatal(err)
	}
	createOS(t, in("b"), "old")
	createOS(t, in("c"), "new")
	if _, err := OS.Create(in("b")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("Create over a file: %v", err)
	}
	if err := errors.Join(OS.Link(in("b"), in("a")), OS.Rename(in("c"), in("b")), OS.SyncDir(dir)); err != nil {
		t.Fatal(err)
	}
	if names, err := OS.ReadDir(dir); err != nil || !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("ReadDir = %q, %v", names, err)
	}
	for name, want := range map[string]string{"a": "old", "b": "new"} {
		if got, err := OS.ReadFile(in(name)); err != nil || string(got) != want {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	if err := OS.Remove(in("a")); err != nil {
		t.Fatal(err)
	}
	if _, err := OS.Stat(in("a")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Stat after Remove: %v", err)
	}
}

func TestOSMap(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"empty": "", "full": "tally"} {
		path := filepath.Join(dir, name)
		createOS(t, path, content)
		m, err := OS.Map(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(m.Bytes()); got != content {
			t.Errorf("mapped %q, want %q", got, content)
		}
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	}
	if _, err := OS.Map(dir); err == nil {
		t.Error("mapped a directory")
	}
	if _, err := OS.Map(filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Map of a missing file: %v", err)
	}
}

func TestOSLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	for range 2 {
		lock, err := OS.Lock(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := OS.Lock(path); !errors.Is(err, ErrLocked) {
			t.Errorf("second Lock: %v", err)
		}
		if err := lock.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
