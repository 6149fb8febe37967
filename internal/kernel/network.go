package kernel

import "math"

// NetworkColumns is the width of the table that SortColumns sorts.
const NetworkColumns = 16

// Network is a sorting network: the comparisons that sort so many rows, whatever they hold.
type Network struct {
	rows  int
	pairs [][2]uint8 // the row that takes the lesser value, and the one that takes the greater
}

// NewNetwork returns Batcher's odd-even merge sort for a power of two of rows, from 2 to 256.
func NewNetwork(rows int) *Network {
	n := &Network{rows: rows}
	// The comparisons at one gap are independent, so none waits for the store before it.
	for sorted := 1; sorted < rows; sorted *= 2 {
		for gap := sorted; gap > 0; gap /= 2 {
			for low := range rows - gap {
				if high := low + gap; low/(2*sorted) == high/(2*sorted) && (low&gap == 0) == (gap == sorted) {
					n.pairs = append(n.pairs, [2]uint8{uint8(low), uint8(high)})
				}
			}
		}
	}
	return n
}

// SortColumns sorts each column of the table at the start of values, whose rows lie end to end.
// It takes -0 and 0 as equal. A column that holds a NaN is left in some order.
func (n *Network) SortColumns(values []float64) { sortColumns(values[:n.rows*NetworkColumns], n.pairs) }

func sortColumnsGeneric(values []float64, pairs [][2]uint8) {
	for _, pair := range pairs {
		lows := (*[NetworkColumns]float64)(values[int(pair[0])*NetworkColumns:])
		highs := (*[NetworkColumns]float64)(values[int(pair[1])*NetworkColumns:])
		for i := range lows {
			// As integers they are chosen without a branch.
			low, high := math.Float64bits(highs[i]), math.Float64bits(lows[i])
			if lows[i] < highs[i] {
				low, high = high, low
			}
			lows[i], highs[i] = math.Float64frombits(low), math.Float64frombits(high)
		}
	}
}
