package writer

import (
	"slices"

	"github.com/ogham/ogham/column"
)

// cutter joins sorted rows into runs, and cuts the runs into files.
type cutter struct {
	*job
	allTemporary bool

	run  int
	last key // of the run's last row
	// firstRun has the first run to touch each partition, and contested those that another has too.
	firstRun  map[int64]int
	contested map[int64]bool

	scale   scale
	draft   *draft // nil when there are no rows to write
	files   []*file
	writing lane
}

// draft is a file that is still in memory.
type draft struct {
	*file
	parts []rows
	bytes int64
}

func newCutter(j *job, temporary bool) *cutter {
	return &cutter{job: j, allTemporary: temporary, firstRun: map[int64]int{}, contested: map[int64]bool{}, writing: lane{inline: j.workers == 1}}
}

// add takes sorted rows, and keeps their memory.
func (c *cutter) add(r rows, fields []column.Field) (err error) {
	if c.last != nil {
		if order := compareRow(r.keys, 0, c.last); order < 0 || order == 0 && !c.plan.KeepRows {
			c.run++
		}
	}
	if c.last, err = keyAt(r.keys, r.n-1); err != nil {
		return err
	}
	c.scale.weigh(r)
	for from, times := 0, r.times(); from < r.n; {
		partition := c.plan.partitionOf(times[from])
		end, _ := slices.BinarySearch(times, partition.End)
		for from < end {
			if from, err = c.extend(r, from, end, partition.Start); err != nil {
				return err
			}
			c.draft.Fields = fields
		}
	}
	return nil
}

// extend moves at least one of a partition's rows to the draft, and returns the first that it left.
func (c *cutter) extend(r rows, from, end int, partition int64) (int, error) {
	temporary := c.claim(partition)
	if d := c.draft; d != nil && (!d.admits(c.run, partition, temporary) || c.room(from, end) == from) {
		if err := c.flush(); err != nil {
			return 0, err
		}
	}
	if c.draft == nil {
		c.draft = &draft{file: &file{run: c.run, temporary: temporary, firstPartition: partition}}
	}
	d, to := c.draft, max(from+1, c.room(from, end))
	for mark := from; mark < to; {
		mark = max(mark+1, c.scale.fill(mark, to, c.limits.mark))
		d.marks = append(d.marks, uint32(d.Rows+mark-from))
	}
	d.parts, d.lastPartition = append(d.parts, r.slice(from, to)), partition
	d.Rows, d.bytes = d.Rows+to-from, d.bytes+c.scale.between(from, to)
	return to, nil
}

// claim reports whether this run's rows of a partition are sure to be merged with others.
func (c *cutter) claim(partition int64) bool {
	first, seen := c.firstRun[partition]
	if !seen {
		c.firstRun[partition] = c.run
	} else if first != c.run {
		c.contested[partition] = true
	}
	return c.allTemporary || c.contested[partition]
}

// admits lets small temporary partitions share a file. Otherwise events scattered over thousands of
// partitions would make thousands of files for every run.
func (d *draft) admits(run int, partition int64, temporary bool) bool {
	return d.run == run && (d.lastPartition == partition || temporary && d.temporary && d.Rows < packedRows)
}

// room returns the end of the rows that fit in the draft.
func (c *cutter) room(from, end int) int {
	return c.scale.fill(from, from+min(end-from, c.limits.segmentRows-c.draft.Rows), c.limits.segmentBytes-c.draft.bytes)
}

func (c *cutter) flush() error {
	if err := c.writing.wait(); err != nil || c.draft == nil {
		return err
	}
	d := c.draft
	c.draft, c.files = nil, append(c.files, d.file)
	c.writing.start(func() error { return c.write(d) })
	return nil
}

func (c *cutter) finish() ([]*file, error) {
	if err := c.flush(); err != nil {
		return nil, err
	}
	if err := c.writing.wait(); err != nil {
		return nil, err
	}
	for _, f := range c.files {
		f.temporary = f.temporary || c.contested[f.firstPartition]
	}
	return c.files, nil
}
