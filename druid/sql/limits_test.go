package sql

import (
	"fmt"
	"strings"
	"testing"
)

func nested(open, core, end string, depth int) string {
	return strings.Repeat(open, depth) + core + strings.Repeat(end, depth)
}

// chained returns a WITH in which each query reads the one before.
func chained(query string, length int) string {
	text := "WITH q0 AS (SELECT n FROM ev)"
	for i := range length {
		text += fmt.Sprintf(", q%d AS (%s)", i+1, strings.ReplaceAll(query, "@", fmt.Sprint("q", i)))
	}
	return fmt.Sprintf("%s SELECT MAX(n) FROM q%d", text, length)
}

// Without its limit, each of these would overflow the stack or never end.
func TestLimitsRefuse(t *testing.T) {
	s, _ := sample(t)
	const deep, large, many = "! nested more than", "! more than 100000 parts", 200_000
	for _, c := range [][2]string{
		{"SELECT " + nested("(", "1", ")", many), deep},
		{"SELECT " + nested("NOT ", "TRUE", "", many), deep},
		{"SELECT " + nested("- ", "n", "", many), deep},
		{"SELECT " + nested("", "1", " + 1", many), deep},
		{"SELECT " + nested("", "1", " IS NULL", many), deep},
		{"SELECT " + nested("POSITION(", "'a'", " IN 'a')", many), deep},
		{"SELECT " + nested("INTERVAL -INTERVAL ", "1", " DAY", many), "! expected"},
		{"SELECT " + nested("COUNT(*) FILTER (WHERE ", "TRUE", ")", many), deep},
		{nested("SELECT * FROM (", "VALUES 1", ")", many), deep},
		{nested("WITH a AS (", "VALUES 1", ") SELECT 1", many), deep},
		{"SELECT " + nested("SAFE_DIVIDE(x, ", "x", ")", 60) + " FROM ev", large},
		{"SELECT " + nested("CASE ", "n", " WHEN 1 THEN 1 WHEN 2 THEN 2 END", 60) + " FROM ev", large},
		{chained("SELECT n + n AS n FROM @", 100), large},
		{chained("SELECT n + 1 AS n FROM @", 300), deep},
		{chained("SELECT n FROM @ LIMIT 9", 40), deep},
		{chained("SELECT n FROM @", 2000), "! at most 1000 queries"},
		{"SELECT 1" + strings.Repeat(" || a", 100) + " FROM (SELECT n AS a" + strings.Repeat(", n AS a", 4000) + " FROM ev)", large},
		{"SELECT 1" + strings.Repeat(", 1", 5000), "! at most 4096 columns"},
		{"SELECT " + nested("", "1", " || LENGTH(REPEAT('a', 1000000))", 1000), large},
		{"SELECT 1 IN (1" + strings.Repeat(", 1", many) + ")", large},
		{strings.Repeat(";", 1_000_001), "! more than 1000000 words"},
		{strings.Repeat(" ", MaxBytes+1), "! longer than 16 MiB"},
	} {
		expect(t, s, c[0], c[1])
	}
}

func TestLargeStatementsWithinTheLimitsRun(t *testing.T) {
	s, _ := sample(t)
	expect(t, s, chained("SELECT n FROM @ WHERE n > 0", 300), "[5]")
	expect(t, s, chained("SELECT n + n AS n FROM @", 10), "[5120]")
	expect(t, s, chained("SELECT n + n AS n FROM @ GROUP BY 1", 30), "[5368709120]")
	expect(t, s, "SELECT COUNT(*) FROM ev WHERE n = 1"+strings.Repeat(" OR n = 2", 1000), "[2]")
	expect(t, s, "SELECT COUNT(*) FROM ev WHERE n IN (1"+strings.Repeat(", 2", 50_000)+")", "[2]")
}
