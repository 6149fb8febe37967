package ingest

import (
	"strings"

	"github.com/ogham/ogham/column"
)

// DecimalMark says how text writes numbers.
type DecimalMark string

// With either mark, the other one, a space or an apostrophe may part the thousands.
const (
	// PlainNumbers have a decimal point, and nothing between their thousands.
	PlainNumbers DecimalMark = ""
	DecimalPoint DecimalMark = "point"
	DecimalComma DecimalMark = "comma"
)

// Plain rewrites a number with a decimal point and no separators. It reports false for text that is not
// a number by this mark, such as 1,23 when the mark is a point.
func (m DecimalMark) Plain(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if m == PlainNumbers || !strings.ContainsAny(text, ".,' \u00a0\u202f") {
		_, ok := column.ParseDouble(text)
		return text, ok
	}
	mark, separators := ".", ",' \u00a0\u202f"
	if m == DecimalComma {
		mark, separators = ",", ".' \u00a0\u202f"
	}
	plain, fraction, hasFraction := strings.Cut(text, mark)
	for _, separator := range separators {
		if first, rest, found := strings.Cut(plain, string(separator)); found {
			if plain = joinThousands(first, strings.Split(rest, string(separator))); plain == "" {
				return text, false
			}
			break
		}
	}
	if hasFraction {
		plain += "." + fraction
	}
	_, ok := column.ParseDouble(plain)
	return plain, ok
}

// joinThousands returns "" unless the groups are of three digits, after a first of up to three.
func joinThousands(first string, rest []string) string {
	if digits := strings.TrimLeft(first, "+-"); len(digits) == 0 || len(digits) > 3 || digits[0] == '0' {
		return ""
	}
	for _, group := range rest {
		if first += group; len(group) != 3 || strings.Trim(group, "0123456789") != "" {
			return ""
		}
	}
	return first
}
