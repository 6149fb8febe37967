package hll

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	datasketches "github.com/apache/datasketches-go/hll"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// The estimators and their tables are datasketches-go's, and are reachable only through an image.
// They read nothing but its header, so the images here have a true header over a blank body.

// blankImages holds, for each lgK, *[]byte of HLL_4 images: the format whose body the library allocates least for.
var blankImages [registers.MaxLgK + 1]sync.Pool

// couponEstimates remembers the bits of the estimate for each count of coupons, which is all that it depends on.
var couponEstimates [1 << 13]atomic.Uint64

func estimateOf(row registers.Row) (float64, error) {
	count := len(row.Coupons)
	switch {
	case row.HIP != 0:
		return row.HIP, nil
	case row.Dense() || count >= len(couponEstimates):
		return ask(row, datasketches.HllSketch.GetEstimate)
	case count == 0:
		return 0, nil
	}
	if known := couponEstimates[count].Load(); known != 0 {
		return math.Float64frombits(known), nil
	}
	estimate, err := ask(row, datasketches.HllSketch.GetEstimate)
	if err == nil {
		couponEstimates[count].Store(math.Float64bits(estimate))
	}
	return estimate, err
}

// boundsOf returns the estimate, its lower bound and its upper bound.
func boundsOf(row registers.Row, deviations int64) (bounds [3]float64, err error) {
	if err := checkDeviations(deviations); err != nil {
		return bounds, err
	}
	return ask(row, func(s datasketches.HllSketch) (bounds [3]float64, err error) {
		var errs [3]error
		bounds[0], errs[0] = s.GetEstimate()
		bounds[1], errs[1] = s.GetLowerBound(int(deviations))
		bounds[2], errs[2] = s.GetUpperBound(int(deviations))
		return bounds, errors.Join(errs[:]...)
	})
}

func checkDeviations(deviations int64) error {
	if deviations < 1 || deviations > 3 {
		return fmt.Errorf("bounds need 1, 2 or 3 standard deviations, not %d", deviations)
	}
	return nil
}

// ask puts a question to a library sketch that has the row's header.
func ask[T any](row registers.Row, question func(datasketches.HllSketch) (T, error)) (answer T, err error) {
	var image []byte
	if row.Dense() {
		blank, ok := blankImages[row.LgK()].Get().(*[]byte)
		if !ok {
			blank = new(make([]byte, registerMode.headerBytes()+HLL4.registerBytes(row.LgK())))
		}
		defer blankImages[row.LgK()].Put(blank)
		image = *blank
		counts := registers.Histogram(row.Registers)
		putHeader(image, registerMode, row.LgK(), HLL4)
		putSums(image, &counts, 0, row.HIP)
	} else {
		image = make([]byte, setMode.headerBytes()+4<<lgLeastSetTable)
		putHeader(image, setMode, registers.MaxLgK, HLL4)
		image[atLgTable] = lgLeastSetTable
		binary.LittleEndian.PutUint32(image[atSetCount:], uint32(len(row.Coupons)))
	}
	sketch, err := datasketches.NewHllSketchFromSlice(image, false)
	if err != nil {
		return answer, err
	}
	return question(sketch)
}
