package expr

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRoundingByScalingEqualsRoundingBySpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		x := float64(random.Int64N(1<<random.IntN(50)+1)+1) / math.Pow10(random.IntN(16))
		x = []float64{x, -x, math.Nextafter(x, 0), math.Nextafter(x, 2*x)}[random.IntN(4)]
		r, places := rounding(random.IntN(2) == 0), random.Int64N(17)
		if got, want := r.real(x, float64(places)), r.bySpelling(x, places); math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%v to %d places (halves away: %v) is %v, want %v", x, places, r, got, want)
		}
	}
}
