//go:build linux || darwin

package kernel

import (
	"slices"
	"testing"
	"unsafe"
)

// A kernel that touches a byte past its arguments faults here.
func TestCouponKernelsStayInsideTheirArguments(t *testing.T) {
	var pages [5][]byte
	for i := range pages {
		pages[i] = pageBeforeAHole(t)
	}
	lastBytes := func(page, n int) []byte { return pages[page][len(pages[page])-n:] }
	lastWords := func(page, n int) []uint32 {
		return unsafe.Slice((*uint32)(unsafe.Pointer(&lastBytes(page, 4*n)[0])), n)
	}
	for n := 1; n < 200; n++ {
		coupons, ids, starts, ends := lastWords(0, n), lastWords(1, n), lastWords(2, n), lastWords(3, n)
		for i := range uint32(n) {
			coupons[i], ids[i], starts[i], ends[i] = 1<<CouponValueShift+i, 0, i, i+1
		}
		queues := make([][]uint32, 3000) // enough to make the kernel look ahead
		queues[0] = lastWords(4, n)[:0]
		if QueueCoupons(queues, ids, starts, ends, coupons) != n || !slices.Equal(queues[0], coupons) {
			t.Fatalf("%d coupons were queued as %x", n, queues[0])
		}
		if kept := KeepCoupons(lastWords(4, n), coupons, 0); kept != n {
			t.Fatalf("kept %d of %d", kept, n)
		}
		reals := func(page int) []float64 { return unsafe.Slice((*float64)(unsafe.Pointer(&lastBytes(page, 8*n)[0])), n) }
		for _, length := range []int{n, max(0, n-ShortRow)} {
			clear(reals(0))
			ends[0] = uint32(length)
			if rows, _ := QueueReals([][]float64{reals(4)[:0]}, ids[:1], starts, ends, reals(0)); (rows == 1) != (length+ShortRow <= n) {
				t.Fatalf("%d rows of %d reals went into room for %d", rows, length, n)
			}
		}
		RaiseRegisters(lastBytes(4, 16), coupons)
		if MaxBytes(lastBytes(4, n), lastBytes(0, n)); LeastByte(lastBytes(4, n)) != slices.Min(lastBytes(4, n)) {
			t.Fatalf("the least of %d bytes is wrong", n)
		}
	}
}
