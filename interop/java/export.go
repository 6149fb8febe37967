// This program prints sketches on both sides of every change of mode, for Check.java. Run ./check.
//
// A line is a case's name, its size, its number of inputs, a variant, the sketch in base64, and the
// figures that Ogham reads from it. The inputs are the integers from 0, so Java can build its own.
package main

import (
	"encoding/base64"
	"fmt"
	"sort"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/quantiles"
	"github.com/ogham/ogham/sketchcol/theta"
	"github.com/ogham/ogham/sketchcol/tuple"
)

func main() {
	for _, k := range []int{16, 4096} {
		for _, n := range []int{0, 1, 2, k - 1, k, k + 1, 2 * k, 100_000} {
			exportTheta(k, n)
			exportTuple(k, n, 1)
			exportTuple(k, n, 3)
		}
	}
	for lgK := 4; lgK <= 21; lgK++ {
		exportHLL(lgK)
	}
	for _, k := range []int{2, 128} {
		for _, n := range []int{0, 1, 2, 2*k - 1, 2 * k, 2*k + 1, 4*k - 1, 4 * k, 6*k + 1, 100_000} {
			exportQuantiles(k, n)
		}
	}
}

func build(f *family.Family, size int, args ...*column.Vector) *column.Vector {
	return sketchtest.Must(sketchtest.Build(f.Aggregators[f.Name], sketchtest.Options{"size": int64(size)}, args...))
}

func apply(f *family.Family, name string, args ...any) *column.Vector {
	return sketchtest.Must(sketchtest.Apply(f, name, args...))
}

func export(f *family.Family, size, n int, variant any, v *column.Vector, figures []float64) {
	fmt.Print(f.Name, " ", size, " ", n, " ", variant, " ", base64.StdEncoding.EncodeToString(sketchtest.Image(f, v)))
	for _, figure := range figures {
		fmt.Print(" ", figure)
	}
	fmt.Println()
}

// exportCount gives the estimate and its bounds at 1, 2 and 3 standard deviations as the figures.
func exportCount(f *family.Family, size, n int, variant any, v *column.Vector) {
	var figures []float64
	for deviations := 1; deviations <= 3; deviations++ {
		figures = append(figures, apply(f, "bounds", v, deviations).Doubles...)
	}
	export(f, size, n, variant, v, figures)
}

// A sketch less itself is empty if it was exact, and otherwise a sample that kept nothing.
func exportTheta(k, n int) {
	v := build(theta.Family, k, sketchtest.Longs(0, n))
	exportCount(theta.Family, k, n, "whole", v)
	exportCount(theta.Family, k, n, "less-itself", apply(theta.Family, "difference", v, v))
}

// Key i has the values i, i+1 and so on.
func exportTuple(k, n, width int) {
	args := []*column.Vector{sketchtest.Longs(0, n)}
	for value := range int64(width) {
		args = append(args, sketchtest.Longs(value, n))
	}
	v := build(tuple.Family, k, args...)
	exportCount(tuple.Family, k, n, fmt.Sprint("whole/", width), v)
	exportCount(tuple.Family, k, n, fmt.Sprint("less-itself/", width), apply(tuple.Family, "difference", v, v))
}

func exportHLL(lgK int) {
	const registerHeaderWords = 10
	sketchOf := func(n int) *column.Vector { return build(hll.Family, lgK, sketchtest.Longs(0, n)) }
	firstDense := sort.Search(1<<lgK, func(n int) bool { return sketchtest.Image(hll.Family, sketchOf(n))[0] == registerHeaderWords })
	// A set's table first doubles at 25 coupons, and 300,000 ids give HLL_4 exceptions at most sizes.
	for _, n := range []int{0, 1, 7, 8, 24, 25, firstDense - 1, firstDense, 300_000} {
		v := sketchOf(n)
		for _, format := range []hll.Format{hll.HLL4, hll.HLL6, hll.HLL8} {
			exportCount(hll.Family, lgK, n, format, apply(hll.Family, "hll_format", v, string(format)))
		}
	}
}

// The figures are the quantile at each twentieth, and the rank of that share of n.
func exportQuantiles(k, n int) {
	v := build(quantiles.Family, k, sketchtest.Longs(0, n))
	s := sketchtest.Value(quantiles.Family, v).(quantiles.Sketch)
	var figures []float64
	for step := 0.0; step <= 20 && n > 0; step++ {
		figures = append(figures, s.Quantile(step/20), s.Rank(step/20*float64(n)))
	}
	export(quantiles.Family, k, n, "whole", v, figures)
}
