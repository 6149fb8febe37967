package segment_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"
	"weak"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// must stops a test at an error that it did not expect.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func store(t testing.TB, rows *column.Batch, meta segment.Meta) *segment.Segment {
	t.Helper()
	return must(segtest.Open(segtest.Write(t, rows, meta)))
}

func one(name string, v *column.Vector) *column.Batch { return new(column.Batch).Add(name, v) }

// picks keeps each row with some chance, and takes a few of those twice.
func picks(rng *rand.Rand, from, to int, chance float64) column.Selection {
	sel := column.Selection{From: from, To: to, Picked: []uint32{}}
	for row := from; row < to; row++ {
		for keep := rng.Float64() < chance; keep; keep = rng.IntN(20) == 0 {
			sel.Picked = append(sel.Picked, uint32(row))
		}
	}
	return sel
}

func selections(rng *rand.Rand, rows int) []column.Selection {
	from := rng.IntN(rows + 1)
	to := from + rng.IntN(rows-from+1)
	return []column.Selection{
		picks(rng, 0, rows, 0.01), {From: from, To: to}, picks(rng, from, to, 0.7),
		{To: rows}, {From: rows, To: rows}, picks(rng, from, to, 0),
	}
}

func compareRows(got, want *column.Vector, sel column.Selection) error {
	if got.Len != sel.Len() || got.Type != want.Type || (got.Offsets == nil) != (want.Offsets == nil) {
		return fmt.Errorf("%d rows of %v, want %d of %v", got.Len, got.Type, sel.Len(), want.Type)
	}
	var a, b []byte
	for i := range got.Len {
		if a, b = must(segtest.AppendRow(a[:0], got, i)), must(segtest.AppendRow(b[:0], want, sel.At(i))); !bytes.Equal(a, b) {
			return fmt.Errorf("row %d is %x, want %x", sel.At(i), a, b)
		}
		if e := &got.Entries; e.Adjacent && i > 0 && e.Starts[i] != e.Ends[i-1] {
			return fmt.Errorf("row %d is not adjacent to the one before", sel.At(i))
		}
	}
	return nil
}

func TestRoundTrip(t *testing.T) {
	var cursor segment.Cursor // one for every column of every segment
	for seed, rows := range []int{0, 1, 7, 1023, 1024, 1025, 9000, 9001} {
		batch, meta := segtest.Sample(uint64(seed), rows)
		var file bytes.Buffer
		info := must(segment.Write(&file, batch, meta))
		seg := must(segtest.Open(file.Bytes()))
		if info != seg.Info() || info.Rows != rows || info.Bytes != int64(file.Len()) {
			t.Errorf("seed %d: wrote %+v in %d bytes, opened %+v", seed, info, file.Len(), seg.Info())
		}
		if !reflect.DeepEqual(seg.Meta(), meta) || !slices.Equal(seg.Fields(), batch.Fields()) || seg.Column("absent") != nil {
			t.Errorf("seed %d: opened %+v with %v", seed, seg.Meta(), seg.Fields())
		}
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		for i, name := range batch.Names {
			cursor.Reset(seg.Column(name))
			for _, sel := range selections(rng, rows) {
				if err := compareRows(must(cursor.Read(sel)), batch.Vectors[i], sel); err != nil {
					t.Fatalf("seed %d, column %q: %v", seed, name, err)
				}
			}
		}
		if faults := seg.Verify(nil); faults != nil {
			t.Errorf("seed %d: %v", seed, faults)
		}
	}
}

func TestRewritingWhatWasReadGivesTheSameFile(t *testing.T) {
	batch, meta := segtest.Sample(2, 3000)
	file := segtest.Write(t, batch, meta)
	seg, read := must(segtest.Open(file)), new(column.Batch)
	for _, name := range batch.Names {
		read.Add(name, must(seg.Column(name).NewCursor().Read(column.Selection{To: seg.Rows()})))
	}
	if !bytes.Equal(segtest.Write(t, read, meta), file) {
		t.Error("the files differ")
	}
	batch.Column("hashes").Entries.Hashes[5]++
	if store(t, batch, meta).Info().Checksum == seg.Info().Checksum {
		t.Error("different content has the same checksum")
	}
}

// A field added to one of these types must be added to the footer too.
func TestFooterKeepsEveryField(t *testing.T) {
	sketch := column.SketchType{Family: "f\xff", Size: 1, EntryBytes: 4, Width: 2, Format: "g", Hashing: "h", Spellings: 5, Origin: "o"}
	typ := column.Type{Kind: column.Sketch, Stamped: true, Sketch: sketch}
	_, meta := segtest.Sample(0, 1)
	for _, value := range []any{sketch, typ, meta, meta.Rollup} {
		for field, value := range reflect.ValueOf(value).Fields() {
			if value.IsZero() {
				t.Errorf("this test does not set %s", field.Name)
			}
		}
	}
	seg := store(t, one("s", new(column.Buffer).AllNull(typ, 3)), meta)
	if typ.Sketch.Origin = ""; seg.Column("s").Type() != typ || !reflect.DeepEqual(seg.Meta(), meta) {
		t.Errorf("got %#v and %+v", seg.Column("s").Type(), seg.Meta())
	}
}

func TestBoundsHoldEveryValue(t *testing.T) {
	batch, meta := segtest.Sample(4, 5000)
	seg, rng := store(t, batch, meta), rand.New(rand.NewPCG(4, 1))
	for _, field := range seg.Fields() {
		c := seg.Column(field.Name)
		for i := 0; i < 10 && field.Type.Kind != column.Sketch; i++ {
			from := rng.IntN(4000)
			sel := column.Selection{From: from, To: from + 1 + rng.IntN(1000)}
			if i < 4 {
				sel = column.Selection{From: 1024 * i, To: 1024 * (i + 1)}
			}
			got, want := must(c.Bounds(sel.From, sel.To)), boundsOf(must(c.NewCursor().Read(sel)))
			exact := field.Name == column.TimeName || i < 4 && !c.HasLists() && field.Type.Kind != column.String
			if exact && got != want || got.Min > want.Min || got.Max < want.Max || want.Nulls && !got.Nulls {
				t.Errorf("%q, rows %d to %d: bounds %+v, values %+v", field.Name, sel.From, sel.To, got, want)
			}
		}
	}
}

func boundsOf(v *column.Vector) segment.Bounds {
	b := segment.Bounds{Min: math.MaxInt64, Max: math.MinInt64, Nulls: len(slices.Compact(slices.Clone(v.Offsets))) < len(v.Offsets)}
	for i := range v.Values() {
		var value int64
		switch {
		case v.IsNull(i):
			b.Nulls = true
			continue
		case v.Type.Kind.Real():
			value = column.OrderBits(v.Doubles[i])
		case v.Type.Kind == column.String:
			value = int64(v.Codes[i])
		default:
			value = v.Longs[i]
		}
		b.Min, b.Max = min(b.Min, value), max(b.Max, value)
	}
	return b
}

func TestSearchTime(t *testing.T) {
	for seed, section := range []string{"run values", "values"} {
		batch, meta := segtest.Sample(uint64(seed), 2500)
		times := batch.Column(column.TimeName)
		seg := store(t, one(column.TimeName, times), meta)
		span := query.Interval{Start: times.Longs[0], End: times.Longs[2499] + 1}
		if got := seg.Layout()[1].Section; got != section || !seg.TimeSorted() || seg.Span() != span {
			t.Fatalf("seed %d: stored as %s, sorted %v, span %v", seed, got, seg.TimeSorted(), seg.Span())
		}
		for at := span.Start - 1000; at < span.End+1000; at += 500 {
			if want, _ := slices.BinarySearch(times.Longs, at); must(seg.SearchTime(at)) != want {
				t.Fatalf("seed %d: SearchTime(%d) is not %d", seed, at, want)
			}
		}

		slices.Reverse(times.Longs[1000:])
		seg = store(t, one(column.TimeName, times), segment.Meta{})
		if _, err := seg.SearchTime(0); err == nil || seg.TimeSorted() || seg.Span() != span || seg.Verify(nil) != nil {
			t.Errorf("seed %d, unsorted: SearchTime gave %v, sorted %v, span %v", seed, err, seg.TimeSorted(), seg.Span())
		}
	}
	if seg := store(t, one("n", column.Longs(1)), segment.Meta{}); seg.TimeSorted() || seg.Span() != (query.Interval{}) {
		t.Error("a segment without times claims some")
	}
}

func TestDictionariesAndBitmaps(t *testing.T) {
	batch, meta := segtest.Sample(6, 6000)
	seg := store(t, batch, meta)
	for _, name := range []string{"sorted", "skewed", "rare", "tags", "note"} {
		c, want := seg.Column(name), batch.Column(name)
		rowsOf := rowsByValue(want)
		d, first := must(c.NewCursor().Dictionary()), 0
		if c.HasNulls() {
			first = 1
		}
		if _, null := rowsOf["null"]; null != c.HasNulls() || d.Len() != len(rowsOf) || d.Len() != c.Cardinality() || !d.Stable {
			t.Fatalf("%q: %d codes for %d values, nulls %v", name, d.Len(), len(rowsOf), c.HasNulls())
		}
		if c.Indexed() != (name != "note") || c.HasLists() != (name == "tags") {
			t.Errorf("%q: indexed %v, lists %v", name, c.Indexed(), c.HasLists())
		}
		for code := 0; code < d.Len(); code += 1 + d.Len()/100 {
			for _, target := range []string{d.At(code), d.At(code) + "\x00", "", "\xff\xff"} {
				at := first + sort.Search(d.Len()-first, func(i int) bool { return d.At(first+i) >= target })
				if got, found, err := c.Search(target); got != at || found != (rowsOf[target] != nil) || err != nil {
					t.Fatalf("%q: Search(%q) = %d, %v, %v; want %d", name, target, got, found, err, at)
				}
			}
			value, words := d.At(code), make([]uint64, 94)
			if code < first {
				value = "null"
			}
			if err := c.MarkRows(words, 0, code, code+1); c.Indexed() && (err != nil || !slices.Equal(words, rowsOf[value])) {
				t.Fatalf("%q: wrong rows for %q: %v", name, value, err)
			}
		}
	}
}

func rowsByValue(v *column.Vector) map[string][]uint64 {
	rowsOf := map[string][]uint64{}
	mark := func(value string, row int) {
		if rowsOf[value] == nil {
			rowsOf[value] = make([]uint64, (v.Len+63)/64)
		}
		rowsOf[value][row/64] |= 1 << (row % 64)
	}
	for row := range v.Len {
		from, to := v.Span(row)
		if from == to {
			mark("null", row)
		}
		for i := from; i < to; i++ {
			if v.IsNull(i) {
				mark("null", row)
			} else {
				mark(v.Text(i), row)
			}
		}
	}
	return rowsOf
}

func TestLongDictionaryIsSharedAndThenFreed(t *testing.T) {
	batch, meta := segtest.Sample(0, 6000)
	seg := store(t, batch, meta)
	a, b := seg.Column("rare").NewCursor(), seg.Column("rare").NewCursor()
	held := weak.Make(must(a.Dictionary()))
	runtime.GC()
	if must(b.Read(column.Selection{To: 1})).Dict != held.Value() {
		t.Error("two cursors have different dictionaries")
	}
	a.Reset(nil)
	b.Reset(seg.Column("long"))
	if runtime.GC(); held.Value() != nil {
		t.Error("the dictionary outlives its cursors")
	}
	runtime.KeepAlive([]any{seg, a, b})
}

func TestReadersDoNotAllocateOnceWarm(t *testing.T) {
	batch, meta := segtest.Sample(0, 6000)
	segments := []*segment.Segment{store(t, batch, meta), store(t, batch, meta)}
	sels, words, reals := selections(rand.New(rand.NewPCG(1, 1)), 6000), make([]uint64, 50), make([]float64, 1500)
	for _, name := range slices.DeleteFunc(slices.Clone(batch.Names), func(name string) bool { return name == "rare" }) {
		var cursor segment.Cursor
		read := func(c *segment.Column) (err error) {
			cursor.Reset(c)
			for _, sel := range sels {
				if v := must(cursor.Read(sel)); v.Entries.Reals != nil {
					err = errors.Join(err, v.Entries.Reals.ReadReals(reals, column.Selection{From: 5, To: 1505}))
				}
			}
			if c.Indexed() {
				err = errors.Join(err, c.MarkRows(words, 640, 0, c.Cardinality()))
			}
			if c.Type().Kind != column.Sketch {
				must(c.Bounds(10, 5000))
			}
			return err
		}
		allocations := testing.AllocsPerRun(3, func() {
			for _, seg := range segments {
				must(0, seg.Guard(func() error { return read(seg.Column(name)) }))
			}
		})
		if allocations > 0 {
			t.Errorf("%q: %v allocations", name, allocations)
		}
	}
}

func TestConcurrentReaders(t *testing.T) {
	batch, meta := segtest.Sample(0, 4000)
	seg := store(t, batch, meta)
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for i, name := range batch.Names {
				sel := column.Selection{From: 900, To: 2100}
				err := seg.Guard(func() error { return compareRows(must(seg.Column(name).NewCursor().Read(sel)), batch.Vectors[i], sel) })
				if err != nil {
					t.Errorf("%q: %v", name, err)
				}
			}
		})
	}
	readers.Wait()
}

func TestWriteRefuses(t *testing.T) {
	with := func(v *column.Vector, change func(*column.Vector)) *column.Vector {
		change(v)
		return v
	}
	sketch := func(t column.SketchType, end uint32) *column.Vector {
		return &column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: t}, Len: 1, Entries: column.Entries{Starts: []uint32{0}, Ends: []uint32{end}}}
	}
	for _, test := range []struct {
		rows *column.Batch
		want string
	}{
		{one("a", must(column.Of(1, "x"))), `"a": its values are of type mixed`},
		{one("a", column.Longs(1)).Add("a", column.Longs(2)), `two columns are named "a"`},
		{one("a", column.Longs(1)).Add("b", column.Longs()), `"b": it has 0 rows, not 1`},
		{one(column.TimeName, column.Longs(1)), "one time for each row"},
		{one(column.TimeName, new(column.Buffer).AllNull(column.Type{Kind: column.Time}, 1)), "one time for each row"},
		{one(column.TimeName, column.Times(math.MaxInt64)), "not within 2^62"},
		{one("a", with(column.Longs(2), func(v *column.Vector) { v.Type.Kind = column.Bool })), "neither 0 nor 1"},
		{one("a", with(column.Strings("x"), func(v *column.Vector) { v.Codes[0] = 1 })), "do not fit together"},
		{one("a", with(column.Longs(1), func(v *column.Vector) { v.Offsets = []uint32{0, 2} })), "do not fit together"},
		{one("a", sketch(column.SketchType{EntryBytes: 8}, 1)), "do not fit together"},
		{one("a", sketch(column.SketchType{Width: 1}, 1)), "do not fit together"},
		{one("a", sketch(column.SketchType{EntryBytes: 8}, math.MaxUint32)), "cannot hold 4294967295 entries"},
		{one("a", sketch(column.SketchType{EntryBytes: 8, Size: -1}, 0)), "a sketch's size"},
	} {
		if _, err := segment.Write(new(bytes.Buffer), test.rows, segment.Meta{}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

var errFull = errors.New("no space")

type fullDisk struct{ room int }

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		return 0, errFull
	}
	return len(data), nil
}

func TestWriteReportsAFullDisk(t *testing.T) {
	batch, meta := segtest.Sample(0, 50)
	size := len(segtest.Write(t, batch, meta))
	for _, room := range []int{0, size / 2, size - 1} {
		if _, err := segment.Write(&fullDisk{room}, batch, meta); !errors.Is(err, errFull) {
			t.Errorf("room for %d bytes: %v", room, err)
		}
	}
}

func TestWrongQuestionsAreNotDamage(t *testing.T) {
	batch, meta := segtest.Sample(0, 50)
	seg := store(t, batch, meta)
	long, tags := seg.Column("long"), seg.Column("tags")
	second := func(_ any, err error) error { return err }
	_, _, searching := long.Search("x")
	for i, err := range []error{
		second(long.NewCursor().Read(column.Selection{To: 51})),
		second(long.NewCursor().Read(column.Selection{To: 50, Picked: []uint32{50}})),
		second(long.NewCursor().Dictionary()), second(long.Bounds(2, 1)), second(long.IndexBytes(0, 1)), searching,
		second(seg.Column("hashes").Bounds(0, 1)), second(seg.Column("hashes").Gates(-1, 1)),
		tags.MarkRows(nil, 1, 0, 1), tags.MarkRows(nil, 0, 0, tags.Cardinality()+1),
	} {
		if err == nil || errors.Is(err, segment.ErrCorrupt) {
			t.Errorf("question %d: %v", i, err)
		}
	}
}
