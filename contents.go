package ogham

import (
	"bytes"
	"maps"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// checkReplay refuses to append rows that come with only the positions that a table already has.
func checkReplay(t *manifest.Table, change *manifest.Change) error {
	incoming := change.Table.Checkpoints
	if t == nil || len(incoming) == 0 || len(change.Table.Segments) == 0 || len(change.Replace) > 0 || change.AllowRepeats {
		return nil
	}
	for source, position := range incoming {
		if stored, known := t.Checkpoints[source]; !known || stored != position {
			return nil
		}
	}
	source := slices.Min(slices.Collect(maps.Keys(incoming)))
	name := source + " up to " + incoming[source]
	return &RepeatError{Table: t.Name, Name: name, Earlier: name}
}

// recordContents adds a transaction's contents to a table, and refuses one that it holds for the same time.
func recordContents(t *manifest.Table, change *manifest.Change) error {
	for _, content := range change.Table.Contents {
		if len(content.Intervals) == 0 {
			continue // it gave no rows
		}
		at := slices.IndexFunc(t.Contents, func(c manifest.Content) bool { return bytes.Equal(c.Digest, content.Digest) })
		if at < 0 {
			t.Contents = append(t.Contents, content)
			continue
		}
		earlier := &t.Contents[at]
		if !change.AllowRepeats && len(intersect(earlier.Intervals, content.Intervals)) > 0 {
			return &RepeatError{Table: t.Name, Name: content.Name, Earlier: earlier.Name}
		}
		earlier.Intervals = query.Condense(slices.Concat(earlier.Intervals, content.Intervals))
	}
	return nil
}

// lapseContents forgets contents for the time that was cleared, and for any in which no row is left.
func lapseContents(t *manifest.Table, cleared []query.Interval) {
	if len(t.Contents) == 0 {
		return
	}
	held := subtract(timesOf(t.Segments, manifest.Segment.Reach), cleared)
	for i := range t.Contents {
		t.Contents[i].Intervals = intersect(t.Contents[i].Intervals, held)
	}
	t.Contents = slices.DeleteFunc(t.Contents, func(c manifest.Content) bool { return len(c.Intervals) == 0 })
}
