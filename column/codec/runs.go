package codec

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// shortestMeanRun is the mean length below which filling runs is slower than unpacking values.
const shortestMeanRun = 16

// FindRuns returns the value and the end of each run of equal values, or nil where runs do not pay.
func FindRuns(values []int64) (runValues []int64, ends []uint32) {
	for i, value := range values {
		if i+1 < len(values) && values[i+1] == value {
			continue
		}
		if len(ends) >= len(values)/shortestMeanRun {
			return nil, nil
		}
		runValues, ends = append(runValues, value), append(ends, uint32(i+1))
	}
	return runValues, ends
}

// Runs is a view of run-length coded integers: run i holds Values[i] up to position Ends[i].
// The two are of one length. Its methods take only positions that exist.
type Runs struct {
	Values *Ints[int64]
	Ends   *Ints[uint32]
}

// covering returns the runs that hold a range of positions, which is not empty.
func (v *Runs) covering(from, to int) (column.Selection, error) {
	first, err := v.Ends.Search(uint32(from + 1))
	if err != nil {
		return column.Selection{}, err
	}
	last, err := v.Ends.Search(uint32(to))
	if err == nil && (last == v.Ends.Len() || last < first) {
		err = v.Ends.Damage(0, "no runs hold positions %d to %d", from, to)
	}
	return column.Selection{From: first, To: last + 1}, err
}

// RunsReader is the memory for reading Runs, for one goroutine.
type RunsReader struct {
	values []int64
	ends   []uint32
}

// Read fills dst with the selected values of v.
func (r *RunsReader) Read(dst []int64, v *Runs, sel column.Selection) error {
	if sel.Len() == 0 {
		return nil
	}
	runs, err := v.covering(sel.At(0), sel.At(sel.Len()-1)+1)
	if err != nil {
		return err
	}
	r.values, r.ends = column.Resize(r.values, runs.Len()), column.Resize(r.ends, runs.Len())
	if err := v.Values.Read(r.values, runs); err != nil {
		return err
	}
	if err := v.Ends.Read(r.ends, runs); err != nil {
		return err
	}
	if run := kernel.Descent(r.ends); run >= 0 {
		return v.Ends.Damage(runs.From+run, "run %d ends before it starts", runs.From+run)
	}
	r.expand(dst[:sel.Len()], sel)
	return nil
}

func (r *RunsReader) expand(dst []int64, sel column.Selection) {
	done, last := 0, len(r.ends)-1
	for run, end := range r.ends[:last] {
		next := done
		if sel.Picked == nil {
			next = int(end) - sel.From
		}
		for next < len(sel.Picked) && sel.Picked[next] < end {
			next++
		}
		kernel.Fill(dst[done:next], r.values[run])
		done = next
	}
	kernel.Fill(dst[done:], r.values[last])
}

// Search returns the first position whose value is at least target, or the last run's end.
// Values must not descend.
func (v *Runs) Search(target int64) (int, error) {
	run, err := v.Values.Search(target)
	if run == 0 || err != nil {
		return 0, err
	}
	position, err := v.Ends.At(run - 1)
	return int(position), err
}

// Bounds returns the exact bounds of a range of positions.
func (v *Runs) Bounds(from, to int) (Bounds, error) {
	if from >= to {
		return NoValues(), nil
	}
	runs, err := v.covering(from, to)
	if err != nil {
		return Bounds{}, err
	}
	bounds := NoValues()
	var scratch [128]int64
	for run := runs.From; run < runs.To; run += len(scratch) {
		part := column.Selection{From: run, To: min(run+len(scratch), runs.To)}
		if err := v.Values.Read(scratch[:], part); err != nil {
			return Bounds{}, err
		}
		b := frameOf(scratch[:part.Len()])
		bounds.include(b.min, b.max)
	}
	return bounds, nil
}

// Verify returns an error unless the runs cover n positions, and none is empty.
func (v *Runs) Verify(n int) error {
	ends := make([]uint32, v.Ends.Len())
	if err := v.Ends.Read(ends, column.Selection{To: len(ends)}); err != nil {
		return err
	}
	var reached uint32
	for run, end := range ends {
		if end <= reached {
			return v.Ends.Damage(run, "run %d does not end after it starts", run)
		}
		reached = end
	}
	if int(reached) != n {
		return v.Ends.Damage(0, "the runs cover %d of %d positions", reached, n)
	}
	return nil
}
