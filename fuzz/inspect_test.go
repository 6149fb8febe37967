package fuzz

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/ogham/ogham/inspect"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/segment"
)

// FuzzSurvey checks that the layout of any bytes covers them exactly.
func FuzzSurvey(f *testing.F) {
	batch, meta := segtest.Sample(0, 2)
	file := segtest.Write(f, batch, meta)
	f.Add(file)
	f.Add(file[:len(file)-9])
	f.Fuzz(func(t *testing.T, file []byte) {
		extents, err := segtest.Survey(file)
		if errors.Is(err, segment.ErrNewerFormat) {
			return
		}
		next := int64(0)
		for _, e := range extents {
			if e.Offset != next || e.Length < 0 {
				t.Fatalf("%+v does not follow on from %d", e, next)
			}
			next += e.Length
		}
		if err != nil || next != int64(len(file)) {
			t.Fatalf("%d of %d bytes are covered (%v)", next, len(file), err)
		}
	})
}

// FuzzAnySketch checks that whatever is recognised as a sketch can be described in JSON.
func FuzzAnySketch(f *testing.F) {
	for _, seed := range []string{
		"AQMDAAA6zJMV+X3LvYahBQ==", "\x01\x03\x03\x00\x00\x3a\xcc\x93abcdefg\x05", "\x02\x01\x07\x0c\x03\x08\x01\x08abc\x04",
		"\x01\x03\x08\x04\x80\x00\x00\x00", "\x01\x00\x00\x01\x00\x00\x00\x00\x10\x01",
		"\x01\x01\x09\x03\x08\x01\xcc\x93\xff\xff\xff\xff\xff\xff\xff\x7f\x01\x00\x00\x00\x00\x00\x00\x00abcdefg\x05abcdefgh",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := inspect.ReadSketch(data); err == nil {
			if _, err := json.Marshal(s); err != nil {
				t.Fatal(err)
			}
		}
	})
}
