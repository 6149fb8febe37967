package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/query"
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

var manifestQueries = []query.Query{
	query.From("t").GroupBy(query.Bucket(query.Day), "d").Select(query.Sum("n"), query.Theta("theta"), query.HLL("hll"), query.Tuple("tuple"), query.Quantiles("q")),
	query.From("t").Where(query.Eq("d", "a")),
}

func manifestMust[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// manifestStore returns a directory that holds a small store.
func manifestStore(f *testing.F) string {
	dir := f.TempDir()
	store := manifestMust(ogham.Open(dir, nil))
	tx := manifestMust(store.Begin("t", ogham.Schema{Rollup: query.Hour, Dimensions: ogham.Strings("d"), Metrics: []query.Expr{
		query.Count().As("n"), query.Theta("id").As("theta"), query.HLL("id").As("hll"), query.Tuple("id", "id").As("tuple"), query.Quantiles("id").As("q"),
	}}, ogham.TxOptions{}))
	err := errors.Join(tx.Add(time.Unix(1, 0), ogham.Row{"d": "a", "id": 1}), tx.Add(time.Unix(1e5, 0), ogham.Row{"id": 2}), tx.Commit(f.Context()), store.Close())
	if err != nil {
		f.Fatal(err)
	}
	return dir
}

// manifestReadAll makes every cell of a result, if there is one.
func manifestReadAll(result *ogham.Result, err error) {
	for row := 0; err == nil && row < result.Len(); row++ {
		_, err = result.Values(row)
	}
}

// FuzzStoreManifest checks that no manifest, whatever it says of real segments, makes a read panic.
func FuzzStoreManifest(f *testing.F) {
	dir := manifestStore(f)
	path := filepath.Join(dir, manifest.Name)
	f.Add(manifestMust(os.ReadFile(path)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = bytes.Clone(data); len(data) >= manifest.HeaderSize {
			manifest.Seal(data)
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		store, err := ogham.Open(dir, &ogham.Options{ReadOnly: true, QueryBudget: 64 << 20})
		if err != nil {
			return
		}
		defer store.Close()
		if _, err := ogham.Verify(t.Context(), dir); err != nil {
			t.Fatalf("a store that opens cannot be verified: %v", err)
		}
		for _, from := range []ogham.Querier{store, store.View(query.Eq("d", "a"))} {
			_, _ = from.Inspect(t.Context(), "t")
			for _, q := range manifestQueries {
				manifestReadAll(from.Query(t.Context(), q))
			}
		}
	})
}

// FuzzPartial checks that any bytes are refused as damaged or newer, or else finish without a panic.
func FuzzPartial(f *testing.F) {
	store := manifestMust(ogham.Open(manifestStore(f), &ogham.Options{QueryBudget: 64 << 20}))
	defer store.Close()
	snapshot := manifestMust(store.Snapshot())
	for _, q := range manifestQueries {
		f.Add(manifestMust(manifestMust(snapshot.ScanPartial(f.Context(), q, nil)).MarshalBinary()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = bytes.Clone(data); len(data) >= manifest.HeaderSize {
			end := min(uint64(len(data)), manifest.HeaderSize+uint64(binary.LittleEndian.Uint32(data[24:])))
			manifest.Seal(data[:end])
			segtest.Reseal(data[end:])
		}
		var partial ogham.Partial
		if err := partial.UnmarshalBinary(data); err != nil && !errors.Is(err, ogham.ErrCorrupt) && !errors.Is(err, ogham.ErrNewerFormat) {
			t.Fatal(err)
		}
		for _, q := range manifestQueries {
			manifestReadAll(snapshot.Finish(t.Context(), q, &partial))
		}
	})
}
