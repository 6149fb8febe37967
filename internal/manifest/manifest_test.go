package manifest

import (
	"bytes"
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
	"github.com/ogham/ogham/writer"
)

const idA, idB = "aaaaaaaaaaaaaaaaaaaaaaaa", "bbbbbbbbbbbbbbbbbbbbbbbb"

// sample has something in every field, and a literal of every type.
func sample() *Manifest {
	layout := &Layout{Partition: query.Day.In("Asia/Kathmandu"), Rollup: query.Minutes(15).From(5), KeepRows: true, Columns: []string{"show", "viewers"}}
	var literals []query.Expr
	for _, value := range []any{
		nil, false, int64(math.MinInt64 + 1), float32(0.1), 0.1, 3.0, math.Inf(-1), "", "<é>", "\xff", time.UnixMilli(-1).UTC(),
		[]byte{}, []byte{0, 255}, []any{}, []any{int64(1), nil, "1"}, query.Week,
	} {
		literals = append(literals, query.Lit(value))
	}
	day := query.Interval{Start: 0, End: 86_400_000}
	return &Manifest{Generation: 7, Jobs: map[string]string{"5-" + idA: "digest"}, Tables: map[string]*Table{"../views": {
		Name: "../views",
		Schema: writer.Schema{
			Partition: layout.Partition, Rollup: layout.Rollup, KeepRows: true, Leading: 1, Hashing: column.HashTyped,
			Dimensions: []writer.Dimension{{Name: "show", Kind: column.String}},
			Metrics:    []query.Expr{query.Theta("uid").Size(64).Exact().Where(query.Eq("show", "x")).As("viewers")},
			Derived:    []query.Expr{query.Call("coalesce", literals...).As("uid")},
			Filter:     query.Not(query.IsNull("show")),
		},
		Columns: []column.Field{
			{Name: column.TimeName, Type: column.Type{Kind: column.Time}},
			{Name: "show", Type: column.Type{Kind: column.String}},
			{Name: "viewers", Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{
				Family: "theta", Size: 64, EntryBytes: 8, Hashing: column.HashTyped, Spellings: column.SpeltText,
			}}},
		},
		Segments: []Segment{
			{ID: idA, Partition: day, Span: query.Interval{Start: 5, End: 6}, Until: 900_005, Rows: 2, Events: 3, Bytes: 400, Checksum: math.MaxUint64, Full: true, Layout: layout},
			{ID: idB, Partition: day, Span: query.Interval{Start: 5, End: 9}, Until: 900_005, Rows: 1, Bytes: 300, Checksum: 1, Layout: layout},
		},
		Checkpoints: map[string]string{"log": "17"},
		Contents:    []Content{{Name: "a.csv", Digest: []byte{1, 2}, Intervals: []query.Interval{day}}},
	}}}
}

func encode(t *testing.T, m *Manifest) []byte {
	t.Helper()
	data, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The fixture stands for stores in the field, and is never regenerated.
func TestVersion1IsReadAndWrittenAsReleased(t *testing.T) {
	fixture, err := os.ReadFile("testdata/version1.manifest")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Decode(fixture)
	if err != nil {
		t.Fatal(err)
	}
	if want := sample(); m.Generation != want.Generation || !reflect.DeepEqual(m.Tables, want.Tables) || !reflect.DeepEqual(m.Jobs, want.Jobs) {
		t.Errorf("read %+v\nwant %+v", m.Tables["../views"], want.Tables["../views"])
	}
	if written := encode(t, sample()); !bytes.Equal(written, fixture) {
		t.Errorf("wrote %q\nwant  %q", written, fixture)
	}
}

func TestLiteralsThatEqualityCannotCompare(t *testing.T) {
	m := sample()
	m.Tables["../views"].Schema.Filter = query.In("x", math.NaN(), math.Copysign(0, -1))
	back, err := Decode(encode(t, m))
	if err != nil {
		t.Fatal(err)
	}
	list := back.Tables["../views"].Schema.Filter.Args[1].Value.([]any)
	if !math.IsNaN(list[0].(float64)) || !math.Signbit(list[1].(float64)) {
		t.Errorf("NaN and -0 came back as %v", list)
	}
	m.Tables["../views"].Schema.Filter = query.Expr{Op: query.OpLiteral, Value: uint8(1)}
	if _, err := m.Encode(); err == nil || !strings.Contains(err.Error(), "uint8") {
		t.Errorf("a literal of an unknown type gave %v", err)
	}
}

func TestEveryFlipAndCutIsDamage(t *testing.T) {
	data := encode(t, sample())
	for at := range data {
		if _, err := Decode(data[:at]); !errors.Is(err, segment.ErrCorrupt) {
			t.Fatalf("cut to %d bytes: %v", at, err)
		}
		for bit := range 8 {
			data[at] ^= 1 << bit
			if _, err := Decode(data); !errors.Is(err, segment.ErrCorrupt) || !strings.Contains(err.Error(), "offset") {
				t.Fatalf("bit %d of byte %d flipped: %v", bit, at, err)
			}
			data[at] ^= 1 << bit
		}
	}
	if _, err := Decode(append(data, 0)); !errors.Is(err, segment.ErrCorrupt) {
		t.Errorf("with a byte more: %v", err)
	}
}

func TestNewerVersionIsNotDamage(t *testing.T) {
	data := append(encode(t, sample())[:HeaderSize], "not JSON any more"...)
	le.PutUint32(data[versionAt:], Version+1)
	Seal(data)
	if _, err := Decode(data); !errors.Is(err, segment.ErrNewerFormat) || errors.Is(err, segment.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestNonsenseUnderAGoodChecksumIsDamage(t *testing.T) {
	for name, edit := range map[string][2]string{
		"a path for a job":   {`"5-`, `"../5-`},
		"too many leaders":   {`"leading":1`, `"leading":2`},
		"a repeated segment": {strings.Repeat("\xbb", idBytes), strings.Repeat("\xaa", idBytes)},
		"a missing layout":   {"\xbb\x00", "\xbb\x01"},
		"too many segments":  {`"segments":2`, `"segments":3`},
		"too few segments":   {`"segments":2`, `"segments":1`},
		"fewer than none":    {`"segments":2`, `"segments":-1`},
		"no rows":            {"\x02\x00\x00\x00\x00\x00\x00\x00\x03", "\x00\x00\x00\x00\x00\x00\x00\x00\x03"},
		"a backward span":    {"\x00\x06\x00", "\x00\x05\x00"},
		"no time column":     {`"__time"`, `"time"`},
		"a repeated column":  {`"name":"viewers"`, `"name":"show"`},
		"an unknown kind":    {`"sketch","sketch"`, `"blob","sketch"`},
		"an empty argument":  {`"op":"is_null",`, ``},
		"not JSON":           {`{"tables"`, `{tables`},
	} {
		whole := encode(t, sample())
		data := bytes.Replace(whole, []byte(edit[0]), []byte(edit[1]), 1)
		Seal(data)
		if _, err := Decode(data); !errors.Is(err, segment.ErrCorrupt) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestChangeRoundTrip(t *testing.T) {
	spans := []query.Interval{{Start: 1, End: 2}}
	want := &Change{Table: sample().Tables["../views"], Job: "5-" + idB, Events: 3, MayCreate: true, Replace: spans, Vacant: spans, AllowRepeats: true, Skipped: 4}
	data, err := want.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := DecodeChange(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Decode(data); !errors.Is(err, segment.ErrCorrupt) {
		t.Errorf("read as a manifest: %v", err)
	}
}

func TestOnlyTheStoresOwnNamesAreParsed(t *testing.T) {
	id := NewID()
	for name, want := range map[string]struct {
		id      string
		pending bool
	}{
		FileName(id): {id, false}, PendingName(id): {id, true},
		id: {}, "notes.tmp": {}, "day.seg": {}, FileName(id) + ".bak": {}, PendingName(FileName(id)): {}, FileName("aaaaaaaaaaaaXaaaaaaaaaaa"): {},
	} {
		if id, pending := ParseName(name); id != want.id || pending != want.pending {
			t.Errorf("%s: got %q, %t", name, id, pending)
		}
	}
}
