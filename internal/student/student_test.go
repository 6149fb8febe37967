package student

import (
	"math"
	"testing"
)

func TestCriticalValuesAreThoseOfTheTables(t *testing.T) {
	for freedom, want := range map[float64]float64{1: 12.706, 2: 4.303, 10: 2.228, 30: 2.042, 1e5: 1.960, 1e9: 1.960} {
		critical := Critical(0.05, freedom)
		if !(math.Abs(critical-want) < 0.0005) {
			t.Errorf("at %v degrees of freedom: got %v, want %v", freedom, critical, want)
		}
		p, got := Welch(Mean{Value: critical, Variance: 1, Count: freedom + 1}, Mean{Count: 2})
		if !(math.Abs(p-0.05) < 1e-5 && math.Abs(got/freedom-1) < 1e-9) {
			t.Errorf("at %v degrees of freedom: got p %v at %v", freedom, p, got)
		}
	}
}
