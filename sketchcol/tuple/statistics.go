package tuple

import (
	"fmt"
	"math"

	"github.com/ogham/ogham/internal/student"
	"github.com/ogham/ogham/sketchcol/internal/hashes"
)

// statistic summarises one of a set's values, counted from 0.
type statistic func(s *hashes.Set, value int) float64

func mean(s *hashes.Set, value int) float64 {
	m, _ := moments(s, value)
	return m
}

func variance(s *hashes.Set, value int) float64 {
	_, v := moments(s, value)
	return v
}

func total(s *hashes.Set, value int) float64 {
	sum := 0.0
	for i := value; i < len(s.Values); i += s.Width {
		sum += s.Values[i]
	}
	return sum / s.Fraction()
}

// moments uses Welford's one-pass update, which stays accurate when the mean dwarfs the spread.
func moments(s *hashes.Set, value int) (mean, variance float64) {
	var n, squares float64
	for i := value; i < len(s.Values); i += s.Width {
		n++
		gap := s.Values[i] - mean
		step := gap / n
		mean += step
		squares += float64((n - 1) * gap * step) // the conversion stops a fused multiply-add
	}
	switch n {
	case 0:
		return math.NaN(), math.NaN()
	case 1:
		return mean, 0
	}
	return mean, squares / (n - 1)
}

// TTest returns, for each value, the two-sided p-value of Welch's test that its mean is the same in
// both sketches. Each needs two keys or more. A p-value is NaN when neither side varies.
func TTest(a, b Sketch) ([]float64, error) {
	if a.Width() != b.Width() {
		return nil, fmt.Errorf("one sketch has %d values a key, but the other has %d", a.Width(), b.Width())
	}
	p := make([]float64, a.Width())
	if err := tTest(p, &a.set.Set, &b.set.Set); err != nil {
		return nil, err
	}
	return p, nil
}

func tTest(p []float64, a, b *hashes.Set) error {
	if len(a.Hashes) < 2 || len(b.Hashes) < 2 {
		return fmt.Errorf("a t-test needs at least 2 keys on each side, but there are %d and %d", len(a.Hashes), len(b.Hashes))
	}
	for value := range p {
		p[value], _ = student.Welch(sampleMean(a, value), sampleMean(b, value))
	}
	return nil
}

func sampleMean(s *hashes.Set, value int) student.Mean {
	mean, variance := moments(s, value)
	count := float64(len(s.Hashes))
	return student.Mean{Value: mean, Variance: variance / count, Count: count}
}
