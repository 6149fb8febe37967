package spell

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	candidates := []string{"upper", "lower", "le", "lt", "countryName", "x", "größe"}
	for name, want := range map[string]string{
		"uper": "upper", "UPPER": "upper", "lowre": "lower", "country_name": "countryName", "lx": "le",
		"grösse": "größe", "y": "", "": "", "median": "", strings.Repeat("upper", 1000): "",
	} {
		if got := Nearest(name, candidates); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", name, got, want)
		}
	}
	if got := Hint("uper", candidates) + Hint("median", candidates); got != `; did you mean "upper"?` {
		t.Errorf("hints are %q", got)
	}
}
