package writer

import (
	"cmp"
	"context"
	"slices"

	"github.com/ogham/ogham/column"
)

// run is files whose rows ascend from each to the next.
type run []*file

// merger turns temporary files into final ones.
type merger struct {
	*job
	fields []column.Field
	spills int // the files that it has read and removed
}

func (m *merger) mergeAll(ctx context.Context, temporary []*file) (_ []*file, err error) {
	clusters := clustersOf(temporary)
	for i := range clusters {
		for m.fanIn(clusters[i]) < len(clusters[i]) {
			if clusters[i], err = m.reduce(ctx, clusters[i]); err != nil {
				return nil, err
			}
		}
	}
	return m.mergeEach(ctx, clusters, false)
}

// clustersOf returns, in order of time, the sets of runs that share partitions. Runs keep their
// order of arrival, which decides how sums round and where rows that tie go.
func clustersOf(files []*file) (clusters [][]run) {
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.firstPartition, b.firstPartition) })
	for len(files) > 0 {
		n, reach := 1, files[0].lastPartition
		for ; n < len(files) && files[n].firstPartition <= reach; n++ {
			reach = max(reach, files[n].lastPartition)
		}
		slices.SortStableFunc(files[:n], func(a, b *file) int { return cmp.Compare(a.run, b.run) })
		var runs []run
		for i, f := range files[:n] {
			if i == 0 || f.run != files[i-1].run {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], f)
		}
		clusters, files = append(clusters, runs), files[n:]
	}
	return clusters
}

// fanIn returns how many of the runs, from the first, can be open at once.
func (m *merger) fanIn(runs []run) int {
	var held int64
	for i, files := range runs {
		held += slices.MaxFunc(files, func(a, b *file) int { return cmp.Compare(a.dictionaryBytes, b.dictionaryBytes) }).dictionaryBytes
		if i == maxFanIn || i >= 2 && held > m.limits.dictionaries {
			return i
		}
	}
	return len(runs)
}

// reduce merges neighbouring runs until the rest can be merged at once, or each has had its turn.
func (m *merger) reduce(ctx context.Context, runs []run) (reduced []run, err error) {
	for len(runs) > 1 {
		if all := slices.Concat(reduced, runs); m.fanIn(all) == len(all) {
			break
		}
		n := m.fanIn(runs)
		merged, err := m.mergeEach(ctx, [][]run{runs[:n]}, true)
		if err != nil {
			return nil, err
		}
		reduced, runs = append(reduced, merged), runs[n:]
	}
	return append(reduced, runs...), nil
}

// mergeEach makes one run of clusters that are in order of time.
func (m *merger) mergeEach(ctx context.Context, clusters [][]run, temporary bool) (run, error) {
	out := newSorter(m.job, temporary)
	defer out.stop()
	out.fields = m.fields
	for _, runs := range clusters {
		if err := m.merge(ctx, runs, out); err != nil {
			return nil, err
		}
	}
	return out.finish()
}

func (m *merger) merge(ctx context.Context, runs []run, out *sorter) error {
	readers := make([]*runReader, len(runs))
	for i, files := range runs {
		m.spills += len(files)
		readers[i] = newRunReader(m.job, files)
		defer readers[i].close()
	}
	for len(readers) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := m.step(readers, out); err != nil {
			return err
		}
		readers = slices.DeleteFunc(readers, (*runReader).finished)
		if out.holds(m.limits.ripe) {
			if err := out.seal(); err != nil {
				return err
			}
		}
	}
	return nil
}

// step moves one range of keys from every run to the table. Each run offers a stretch of bounded
// weight, and the range ends where the first of those does, so it holds all the rows of its keys.
func (m *merger) step(readers []*runReader, out *sorter) error {
	var bound key
	binding := 0
	for i, r := range readers {
		last, err := r.offer()
		if err != nil {
			return err
		}
		if bound == nil || compareRow(last, 0, bound) < 0 {
			bound, binding = last, i
		}
	}
	for i, r := range readers {
		// Without rollup the binding run may have more rows of its last key, which later runs must wait for.
		if err := r.giveUpTo(bound, i <= binding || !m.plan.KeepRows, out); err != nil {
			return err
		}
	}
	return nil
}
