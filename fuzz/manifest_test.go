package fuzz

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/segment"
)

// FuzzManifest checks that any bytes are refused as damaged or newer, or else name only the store's
// own files and survive being written again. Checksums are repaired, so that mutations reach the body.
func FuzzManifest(f *testing.F) {
	released, err := os.ReadFile(filepath.Join("..", "internal", "manifest", "testdata", "version1.manifest"))
	if err != nil {
		f.Fatal(err)
	}
	m, err := manifest.Decode(released)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(released)
	for _, table := range m.Tables {
		change, err := (&manifest.Change{Table: table, MayCreate: true}).Encode()
		if err != nil {
			f.Fatal(err)
		}
		f.Add(change)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = bytes.Clone(data); len(data) >= manifest.HeaderSize {
			manifest.Seal(data)
		}
		checkManifestRewrites(t, data, manifest.DecodeChange)
		if m := checkManifestRewrites(t, data, manifest.Decode); m != nil {
			for id := range m.Segments() {
				if name := manifest.FileName(id); filepath.Base(name) != name || !filepath.IsLocal(name) {
					t.Fatalf("a segment has the path %q", name)
				}
			}
		}
	})
}

// checkManifestRewrites returns what data decodes to, which is nil when it is refused.
func checkManifestRewrites[T interface{ Encode() ([]byte, error) }](t *testing.T, data []byte, decode func([]byte) (T, error)) T {
	value, err := decode(data)
	if err != nil {
		if errors.Is(err, segment.ErrCorrupt) == errors.Is(err, segment.ErrNewerFormat) {
			t.Fatalf("the error is not exactly one of damage and a newer format: %v", err)
		}
		return value
	}
	first, err := value.Encode()
	if err != nil {
		t.Fatalf("what was read cannot be written: %v", err)
	}
	again, err := decode(first)
	if err != nil {
		t.Fatalf("what was written cannot be read: %v", err)
	}
	if second, err := again.Encode(); err != nil || !bytes.Equal(first, second) {
		t.Fatalf("wrote %q and then %q, %v", first, second, err)
	}
	return value
}
