package registers

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
)

func couponOfID(id uint64) uint32 {
	var hash rand.PCG
	hash.Seed(id, id*0x9E3779B97F4A7C15)
	hash.Uint64()
	return Coupon(byte(min(bits.LeadingZeros64(hash.Uint64())+1, MaxValue)), uint32(hash.Uint64()))
}

// naiveUnion merges rows by the rules alone, with none of the accumulator's machinery.
func naiveUnion(rows []Row, lgK int) Row {
	coupons, size, inputs, dense := map[uint32]bool{}, 1<<lgK, 0, false
	var union Row
	for _, row := range rows {
		for _, coupon := range row.Coupons {
			coupons[coupon] = true
		}
		if row.Dense() {
			dense, size, union.HIP = true, min(size, len(row.Registers)), row.HIP
		}
		if row.Dense() || len(row.Coupons) > 0 {
			inputs++
		}
	}
	if !dense && len(coupons) <= SparseLimit(lgK) {
		union.Coupons = slices.Sorted(maps.Keys(coupons))
		slices.Reverse(union.Coupons)
		return union
	}
	if inputs > 1 {
		union.HIP = 0
	}
	union.Registers = make([]byte, size)
	for coupon := range coupons {
		slot := int(coupon % uint32(size))
		union.Registers[slot] = max(union.Registers[slot], byte(coupon>>26))
	}
	for _, row := range rows {
		for slot, value := range row.Registers {
			union.Registers[slot%size] = max(union.Registers[slot%size], value)
		}
	}
	return union
}

// rowOfIDs returns the finished row of n ids drawn from the first pool.
func rowOfIDs(random *rand.Rand, n, pool, lgK int) Row {
	coupons := make([]uint32, n)
	for i := range coupons {
		coupons[i] = couponOfID(uint64(random.IntN(pool)))
	}
	slices.Sort(coupons)
	return FromCoupons(slices.Compact(coupons), lgK)
}

func vectorOf(lgK int, rows ...Row) *column.Vector {
	var b Builder
	b.Reset()
	for _, row := range rows {
		b.appendRow(row)
		b.EndRow()
	}
	return &column.Vector{Type: Type("test", lgK), Len: len(rows), Entries: layOut(b.words, b.offsets)}
}

func sameRow(a, b Row) bool {
	return slices.Equal(a.Coupons, b.Coupons) && slices.Equal(a.Registers, b.Registers) && a.HIP == b.HIP
}

// differingRow returns the first of v's rows that is not the wanted one, or -1. It fails the test if v is not well formed.
func differingRow(t *testing.T, v *column.Vector, want []Row) int {
	t.Helper()
	if err := Check(v, func(Row) error { return nil }); err != nil || v.Len != len(want) || len(v.Entries.Gates) != v.Len {
		t.Fatalf("%d rows and %d gates for %d groups: %v", v.Len, len(v.Entries.Gates), len(want), err)
	}
	for i := range want {
		if got, _ := rowAt(v, i); !sameRow(got, want[i]) {
			return i
		}
	}
	return -1
}
