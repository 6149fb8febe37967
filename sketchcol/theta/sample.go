package theta

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/sketchcol/internal/hashes"
)

// NoLimit is the limit of a sample that has the hash of every id.
const NoLimit = hashes.MaxTheta

// Sample returns the ascending hashes of one row of a result's Theta or tuple column, without
// copying them. The row has every id whose hash is below limit, which is its theta times 2^63.
func Sample(v *column.Vector, row int) (ascending []uint64, limit uint64, err error) {
	var reader hashes.RowReader
	err = reader.Read(v, row, 0)
	return reader.Set.Hashes, reader.Set.Theta(), err
}

// Count returns the Estimate and Bounds of a sketch that has so many hashes below a limit.
func Count(retained int, limit uint64, deviations int) (count, lower, upper float64, err error) {
	lower, upper, err = hashes.Bounds(retained, limit, deviations)
	return estimate(retained, limit), lower, upper, err
}
