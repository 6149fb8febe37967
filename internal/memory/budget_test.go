package memory

import (
	"errors"
	"testing"
)

func TestSharesStayWithinTheirBudget(t *testing.T) {
	budget := &Budget{Limit: 100}
	a, b := Share{Budget: budget}, Share{Budget: budget}
	if err := errors.Join(a.Hold(90), a.Hold(60), b.Add(40)); err != nil {
		t.Fatal(err)
	}
	if err := b.Add(1); !errors.Is(err, ErrBudget) || budget.Used() != 100 {
		t.Fatalf("one byte too many gave %v, with %d in use", err, budget.Used())
	}
	if b.Release(); budget.Used() != 60 {
		t.Errorf("%d bytes are in use, want 60", budget.Used())
	}
}
