// Package spell finds the name that a misspelt one was meant to be.
package spell

import (
	"fmt"
	"strings"
)

// longestName bounds the work, which grows with the product of two lengths.
const longestName = 256

// Nearest returns the candidate that is the fewest edits from name, ignoring letter case, or ""
// when none is close. Of several equally close it returns the lowest, whatever their order.
func Nearest(name string, candidates []string) string {
	if len(name) > longestName {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	nearest, fewest := "", 1+len(typed)/4
	for _, candidate := range candidates {
		if len(candidate) > longestName {
			continue
		}
		meant := []rune(strings.ToLower(candidate))
		n := edits(typed, meant)
		if n == max(len(typed), len(meant)) {
			continue // nothing in common
		}
		if n < fewest || n == fewest && (nearest == "" || candidate < nearest) {
			nearest, fewest = candidate, n
		}
	}
	return nearest
}

// Hint returns `; did you mean "x"?` to end a message with, or "" when no candidate is close.
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// edits counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func edits(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			replaced := old[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
