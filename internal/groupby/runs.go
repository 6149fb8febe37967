package groupby

import "github.com/ogham/ogham/column"

// shortestRun is the least average length of runs of numbers that are worth looking up as one.
const shortestRun = 4

// numberRuns finds the runs of a lone key of whole numbers, such as the days of one tenant's rows.
type numberRuns struct {
	ends, firsts []uint32
	buffer       column.Buffer
	key          [1]*column.Vector
}

// find reports whether the keys are such a one, in long runs. If so, key has a row for each run.
func (r *numberRuns) find(keys []*column.Vector) bool {
	if len(keys) != 1 || !keys[0].Type.Kind.Integral() || keys[0].Nulls != nil || keys[0].Offsets != nil || keys[0].Len < shortestRun {
		return false
	}
	values := keys[0].Longs[:keys[0].Len]
	r.ends, r.firsts = r.ends[:0], r.firsts[:0]
	for from, to := 0, 0; from < len(values); from = to {
		for to < len(values) && values[to] == values[from] {
			to++
		}
		// The first few runs may be short by chance.
		if r.ends, r.firsts = append(r.ends, uint32(to)), append(r.firsts, uint32(from)); len(r.ends) > to/shortestRun+shortestRun {
			return false
		}
	}
	r.key[0] = r.buffer.Gather(keys[0], r.firsts)
	return true
}
