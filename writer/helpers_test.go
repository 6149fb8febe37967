package writer

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/segment"
)

const (
	hour = 3_600_000
	day  = 24 * hour
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// batchOf takes a name and a vector, or a name and a []any, for each column.
func batchOf(columns ...any) *column.Batch {
	batch := new(column.Batch)
	for pair := range slices.Chunk(columns, 2) {
		v, isVector := pair[1].(*column.Vector)
		if !isVector {
			v = must(column.Of(pair[1].([]any)...))
		}
		batch.Add(pair[0].(string), v)
	}
	return batch
}

// fixture is a writer on a filesystem of its own.
type fixture struct {
	*Writer
	t  *testing.T
	fs *memfs.FS
}

func newFixture(t *testing.T, schema Schema, o Options) *fixture {
	t.Helper()
	fs := memfs.New()
	noError(t, fs.Mkdir("out"))
	o.FS, o.Dir = fs, "out"
	w, err := New(schema, o)
	noError(t, err)
	t.Cleanup(w.Abort)
	return &fixture{w, t, fs}
}

func (f *fixture) add(batches ...*column.Batch) *fixture {
	f.t.Helper()
	for _, batch := range batches {
		noError(f.t, f.Add(f.t.Context(), batch))
	}
	return f
}

// finish also checks that the files are all that the writer left.
func (f *fixture) finish() []File {
	f.t.Helper()
	files, err := f.Finish(f.t.Context())
	noError(f.t, err)
	f.wantFiles(files...)
	return files
}

func (f *fixture) wantFiles(files ...File) {
	f.t.Helper()
	var want []string
	for _, file := range files {
		want = append(want, file.Name)
	}
	slices.Sort(want)
	if got := must(f.fs.ReadDir("out")); !slices.Equal(got, want) || f.fs.Handles() != 0 {
		f.t.Fatalf("the directory holds %d files, with %d handles open; want %d and none", len(got), f.fs.Handles(), len(want))
	}
}

// load verifies a file, and returns a copy of its columns.
func (f *fixture) load(file File) (*column.Batch, segment.Meta) {
	f.t.Helper()
	seg := must(segment.Open(f.fs, filepath.Join("out", file.Name)))
	defer seg.Release()
	faults := seg.Verify(func(v *column.Vector) error {
		owner, _ := catalog.Family(v.Type.Sketch.Family)
		return owner.Check(v)
	})
	if len(faults) > 0 || seg.Info() != file.Info {
		f.t.Fatalf("%s is %+v with faults %v; want %+v", file.Name, seg.Info(), faults, file.Info)
	}
	batch := new(column.Batch)
	for _, field := range seg.Fields() {
		batch.Add(field.Name, must(must(seg.Column(field.Name).NewCursor().Read(column.Selection{To: seg.Rows()})).Clone()))
	}
	return batch, seg.Meta()
}

// cell is a value as text: a time as its milliseconds, a sketch as its estimate, a stamp after an @.
func cell(v *column.Vector, row int) string {
	value := must(catalog.Value(v, row))
	if sketch, ok := value.(family.Sketch); ok {
		value = sketch.Estimate()
	} else if v.Type.Kind == column.Time && value != nil {
		value = v.Longs[row]
	}
	if v.Type.Stamped && v.Stamps[row] != column.NoStamp {
		return fmt.Sprint(value, "@", v.Stamps[row])
	}
	return fmt.Sprint(value)
}

// table finishes, and returns each stored row as text.
func (f *fixture) table() (lines []string) {
	f.t.Helper()
	for _, file := range f.finish() {
		batch, _ := f.load(file)
		for row := range batch.Len {
			line := cell(batch.Vectors[0], row)
			for _, v := range batch.Vectors[1:] {
				line += " " + cell(v, row)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (f *fixture) want(lines ...string) {
	f.t.Helper()
	if got := f.table(); !slices.Equal(got, lines) {
		f.t.Fatalf("got  %q\nwant %q", got, lines)
	}
}
