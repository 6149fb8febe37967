package segment_test

import (
	"slices"
	"testing"

	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/segment"
)

// survey checks that the extents cover the file, and returns them and those that are damaged.
func survey(t *testing.T, file []byte) (all, damaged []segment.Extent) {
	t.Helper()
	all, next := must(segtest.Survey(file)), int64(0)
	for _, e := range all {
		if e.Offset != next || e.Length < 0 {
			t.Fatalf("%+v does not follow on from %d", e, next)
		}
		if next += e.Length; e.Damage != "" {
			damaged = append(damaged, e)
		}
	}
	if next != int64(len(file)) {
		t.Fatalf("the extents cover %d of %d bytes", next, len(file))
	}
	return all, damaged
}

func TestSurveyOfASoundFileIsItsLayout(t *testing.T) {
	file := smallFile(t)
	layout := must(segtest.Open(file)).Layout()
	if all, _ := survey(t, file); !slices.Equal(all, layout) {
		t.Errorf("got %v", all)
	}
	if all, damaged := survey(t, append(file, "and some more"...)); !slices.Equal(all[:len(all)-1], layout) || len(damaged) != 1 {
		t.Errorf("with bytes after its end: got %v", all)
	}
}

func TestSurveyPlacesEveryFlippedByte(t *testing.T) {
	file := smallFile(t)
	eachByte(file, func(offset int, extent segment.Extent) {
		file[offset] ^= 0x10
		_, damaged := survey(t, file)
		file[offset] ^= 0x10
		holds := func(e segment.Extent) bool { return e.Offset <= int64(offset) && int64(offset) < e.Offset+e.Length }
		if !slices.ContainsFunc(damaged, holds) || extent.Column != "" && len(damaged) > 1 || extent.Section != "footer" && damaged[0].Section == "unknown" {
			t.Fatalf("offset %d, in %+v: got %+v", offset, extent, damaged)
		}
	})
}

func TestSurveyOfEveryCut(t *testing.T) {
	file := smallFile(t)
	layout := must(segtest.Open(file)).Layout()
	eachByte(file, func(size int, extent segment.Extent) {
		all, damaged := survey(t, file[:size])
		if len(damaged) == 0 || extent.Section == "trailer" && !slices.Equal(all[:len(all)-1], layout[:len(layout)-1]) {
			t.Fatalf("cut to %d bytes: got %+v", size, all)
		}
	})
}
