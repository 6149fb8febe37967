package kernel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomCoupons(random *rand.Rand, n int) []uint32 {
	coupons := make([]uint32, n)
	for i := range coupons {
		coupons[i] = random.Uint32()
	}
	return coupons
}

func TestRaiseRegistersEqualsAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 100 {
		for _, size := range []int{1, 16, 4096} {
			coupons, got := randomCoupons(random, n+1), make([]byte, size)
			for i := range got {
				got[i] = byte(random.Uint32() >> (24 + i%4))
			}
			want, twin := slices.Clone(got), slices.Clone(got)
			for _, coupon := range coupons[:n] {
				slot := int(coupon % uint32(size))
				want[slot] = max(want[slot], byte(coupon>>CouponValueShift))
			}
			RaiseRegisters(got, coupons[:n])
			raiseRegistersGeneric(twin, coupons[:n])
			if !bytes.Equal(got, want) || !bytes.Equal(twin, want) {
				t.Fatalf("%d coupons into %d registers: the kernel or its twin is wrong", n, size)
			}
		}
	}
}

func TestKeepCouponsEqualsAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		coupons := randomCoupons(random, n+1)
		for _, least := range []uint32{0, 1 << 26, 1 << 31, 1<<32 - 1, coupons[0], coupons[n/2] + 1} {
			want := slices.DeleteFunc(slices.Clone(coupons[:n]), func(coupon uint32) bool { return coupon < least })
			got, twin := make([]uint32, n+8), make([]uint32, n)
			kept, twinKept := KeepCoupons(got, coupons[:n], least), keepCouponsGeneric(twin, coupons[:n], least)
			if !slices.Equal(got[:kept], want) || !slices.Equal(twin[:twinKept], want) || slices.Max(got[n:]) != 0 {
				t.Fatalf("%d coupons from %x: got %x and its twin %x, want %x", n, least, got, twin, want)
			}
		}
	}
}

func BenchmarkRaiseRegisters(b *testing.B) {
	registers, coupons := make([]byte, 4096), randomCoupons(rand.New(rand.NewPCG(1, 2)), 1<<14)
	for name, raise := range map[string]func([]byte, []uint32){"chosen": raiseRegisters, "generic": raiseRegistersGeneric} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(4 * len(coupons)))
			for b.Loop() {
				raise(registers, coupons)
			}
		})
	}
}

func BenchmarkKeepCoupons(b *testing.B) {
	dst, coupons := make([]uint32, 1024), randomCoupons(rand.New(rand.NewPCG(1, 2)), 1024)
	for name, keep := range map[string]func([]uint32, []uint32, uint32) int{"chosen": keepCoupons, "generic": keepCouponsGeneric} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(4 * len(coupons)))
			for b.Loop() {
				keep(dst, coupons, 7<<29)
			}
		})
	}
}

func TestQueueCouponsEqualsAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		// The queues lie end to end, so a write past one's capacity spoils the next.
		count, room := []int{1, 7, 3000}[trial%3], 1+random.IntN(60)
		var coupons, ids, starts, ends []uint32
		for range random.IntN(200) {
			coupons = append(coupons, randomCoupons(random, random.IntN(2))...)
			ids, starts = append(ids, uint32(random.IntN(count))), append(starts, uint32(len(coupons)))
			coupons = append(coupons, randomCoupons(random, random.IntN(1+random.IntN(30)))...)
			ends = append(ends, uint32(len(coupons)))
		}
		for name, queue := range map[string]func(queues [][]uint32, ids, starts, ends, coupons []uint32) int{
			"chosen": QueueCoupons, "generic": queueCouponsGeneric,
		} {
			got, want, memory := make([][]uint32, count), make([][]uint32, count), make([]uint32, count*room)
			for i := range got {
				got[i] = memory[i*room:][:0:room]
			}
			var wantStops, stops []int
			for i, id := range ids {
				if row := coupons[starts[i]:ends[i]]; len(want[id])+len(row) > room || len(row) > 0 && row[0] < 1<<CouponValueShift {
					wantStops = append(wantStops, i)
				} else {
					want[id] = append(want[id], row...)
				}
			}
			for i := 0; i < len(ids); i++ {
				if i += queue(got, ids[i:], starts[i:], ends[i:], coupons); i < len(ids) {
					stops = append(stops, i)
				}
			}
			if !slices.Equal(stops, wantStops) || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("trial %d, %s: stopped at %v, want %v", trial, name, stops, wantStops)
			}
		}
	}
}
