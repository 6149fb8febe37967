package reader

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

const (
	// densestSieved is the number of rows to a pick up to which it is quicker to find the group of every row.
	densestSieved = 6
	// mostForeseen bounds the combinations of keys that are looked up before their rows are read.
	mostForeseen = 256
)

// addSievedFirst feeds a metric whose highest limit lets it sieve first, and find the groups of few rows.
func (w *grouper) addSievedFirst(metric, from, to int) (fed bool, err error) {
	f := w.feeders[metric]
	if f.gates == nil {
		return false, nil
	}
	limit, err := w.highestLimit(f)
	if limit == aggregate.Open || err != nil {
		return false, err
	}
	if fed, err := w.addShortlisted(metric, from, to, limit, nil); fed || err != nil {
		return fed, err
	}
	if f.sieveMask(&w.sieved, from, to, limit); w.sieved.countAbout(from, to) > (to-from)/densestSieved {
		return false, nil
	}
	return true, w.batches.each(&w.sieved, from, to, func(batch column.Selection) error { return w.addToGroups(metric, batch) })
}

// addToGroups feeds one metric rows that have passed its filter and its gates.
func (w *grouper) addToGroups(metric int, batch column.Selection) error {
	batch, groups, ends, err := w.assign(batch, batch)
	if err != nil {
		return err
	}
	return w.feed(metric, batch, w.byRow(groups, ends))
}

// highestLimit returns a limit that no group of the rows in hand exceeds. After a pilot, a group that it
// did not see is Open. So there is no lower limit unless every combination of keys can be looked up, and was seen.
func (w *grouper) highestLimit(f *feeder) (byte, error) {
	if f.limits.Others != aggregate.Open || len(f.limits.ByGroup) > mostForeseen || slices.Contains(f.limits.ByGroup, aggregate.Open) {
		return f.limits.Others, nil
	}
	n, err := w.foreseeKeys()
	if n == 0 || err != nil {
		return aggregate.Open, err
	}
	var highest byte
	for _, group := range w.assigner.Find(w.keyVectors, n) {
		highest = max(highest, f.limits.Of(group))
	}
	return highest, nil
}

// foreseeKeys sets the key vectors to every combination that the part can hold, and returns their
// number. It returns 0 unless each key is the bucket in hand, or a column with few strings.
func (w *grouper) foreseeKeys() (n int, err error) {
	n = 1
	for i, key := range w.plan.query.Keys {
		if i == w.grouping.timeKey && w.inBucket {
			w.keyVectors[i] = w.bucket
			continue
		}
		name, bare := key.Column()
		if !bare || w.grouping.keyKinds[i] != column.String {
			return 0, nil
		}
		stored, err := w.plan.input.storedColumn(w.part.seg, name)
		if stored == nil || n*stored.Cardinality() > mostForeseen {
			return 0, err
		}
		w.keyVectors[i] = &column.Vector{Type: stored.Type()}
		if w.keyVectors[i].Dict, err = stored.NewCursor().Dictionary(); err != nil {
			return 0, err
		}
		if n *= stored.Cardinality(); stored.HasNulls() {
			w.keyVectors[i].Nulls = []bool{}
		}
	}
	step := 1
	for _, v := range w.keyVectors {
		if v == w.bucket {
			continue
		}
		for v.Len = 0; v.Len < n; v.Len++ {
			code := uint32(v.Len / step % v.Dict.Len())
			if v.Codes = append(v.Codes, code); v.Nulls != nil {
				v.Nulls = append(v.Nulls, code == 0)
			}
		}
		step *= v.Dict.Len()
	}
	return n, nil
}
