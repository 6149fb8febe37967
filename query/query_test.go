package query

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// The engine computes expressions with equal strings once, so a clash would be a wrong answer.
func TestDifferentExpressionsHaveDifferentStrings(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range []Expr{
		Col("1"), Lit("1"), Lit(1), Lit(1.0), Lit(float32(1)), Lit(true), Lit(time.UnixMilli(1)), Lit([]int{1}), Lit([]byte{1}), Lit(nil), Lit("null"),
		In("a", "b', 'c"), In("a", "b", "c"), Add(`a", "b`, "c"), Call("add", Col("a"), Col("b"), Col("c")),
		Theta("a"), Theta("a").Size(16), Theta("a").Exact(), Theta("a").Where(Eq("b", 1)), Theta("a").Where(Eq("b", 2)),
		Bucket(Day), Bucket(Day.In("Asia/Kolkata")), Bucket(Day.From(0)), Bucket(Day.From(1)),
	} {
		if seen[e.String()] {
			t.Errorf("two expressions are spelt %s", e)
		}
		seen[e.String()] = true
	}
}

func TestBuildersLeaveTheirReceiverAlone(t *testing.T) {
	sketch := Theta("a").Size(16)
	base := From("t").Select("a", "b", "c").Select(sketch)
	first, second := base.Select("x"), base.Select("y")
	_ = sketch.Size(32)
	if len(base.Outputs) != 4 || first.Outputs[4].Name() != "x" || second.Outputs[4].Name() != "y" || sketch.Options["size"] != int64(16) {
		t.Errorf("got %v, %v, %v and %v", base.Outputs, first.Outputs, second.Outputs, sketch)
	}
}

func TestCheckRefusesWhatCannotBeWalked(t *testing.T) {
	deep, wide := Col("a"), Col("a")
	for range MaxDepth + 1 {
		deep = Not(deep)
	}
	for range 60 {
		wide = Add(wide, wide)
	}
	for want, e := range map[string]Expr{"nested": deep, "parts": wide, "cannot be stored": Eq("a", struct{}{}), "empty argument": Not(And())} {
		if err := e.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCondense(t *testing.T) {
	got := Condense([]Interval{{20, 30}, {0, 5}, {5, 8}, {12, 12}, {22, 25}, {50, 40}, {7, 10}})
	if want := []Interval{{0, 10}, {20, 30}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
