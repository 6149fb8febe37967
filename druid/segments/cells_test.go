package segments

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
)

func spanOf(data []byte) span {
	return (&chunk{ReaderAt: bytes.NewReader(data), size: int64(len(data))}).whole(new(reading))
}

func lengthsOf(ends ...int32) *lengths {
	data, _ := binary.Append(nil, be, ends)
	return lengthsFrom(spanOf(data).int32s(be), 1)
}

func TestBatchesShrinkAroundLargeRows(t *testing.T) {
	l := lengthsOf(4, 10, 110, 111, 112)
	var batches [][]int64
	for left := 5; left > 0; {
		var batch []int64
		for range l.fit(left, 10) {
			batch, left = append(batch, l.next()), left-1
		}
		batches = append(batches, batch)
	}
	if want := [][]int64{{4, 6}, {100}, {1, 1}}; !slices.EqualFunc(batches, want, slices.Equal) || l.ends.err != nil {
		t.Errorf("got %v, %v", batches, l.ends.err)
	}
}

func TestLimits(t *testing.T) {
	// One value of 100 bytes, and 15 that repeat it in two bytes each.
	repeats := spanOf(slices.Concat([]byte{1, 16, 0, 0x80 | 16, 3, 0x81, 0x80 | 100}, make([]byte, 100), bytes.Repeat([]byte{0x80 | 100, 0x80}, 15)))
	repeats.frontCoded().load(repeats, new(int64(1000)))
	list := lengthsOf(maxListItems + 1)
	appendOffsets(nil, list, 1)
	value := spanOf(nil).stream()
	value.take(maxValueBytes + 1)
	for want, err := range map[string]error{"times the segment's size": repeats.err, "a row of 1048577": list.ends.err, "64 MiB": value.err} {
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
