package sql

import (
	"context"
	"iter"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// spy notes the query that reaches the table.
type spy struct {
	ogham.Querier
	innermost query.Query
}

func (s *spy) Scan(ctx context.Context, q query.Query) iter.Seq2[*column.Batch, error] {
	for s.innermost = q; s.innermost.Source != nil; {
		s.innermost = *s.innermost.Source
	}
	return s.Querier.Scan(ctx, q)
}

// The reader answers from a dictionary, a bitmap or a block's bounds when a bare column meets literals of its own kind.
func TestFiltersReachTheTableInShapesThatIndexesAnswer(t *testing.T) {
	_, store := sample(t)
	watched := &spy{Querier: store}
	for text, want := range map[string]string{
		"SELECT n FROM ev WHERE 'a' = kind AND 1 + 1 < n":                                    `and(eq("kind", 'a'), gt("n", 2))`,
		"SELECT n FROM ev WHERE kind = LOWER('A') OR NOT uid IN ('u' || 1, 'u2')":            `or(eq("kind", 'a'), not(in("uid", ['u1', 'u2'])))`,
		"SELECT n FROM ev WHERE n = '2' AND x BETWEEN '0.5' AND 2":                           `and(eq("n", 2), range("x", 0.5, 2, false, false))`,
		"SELECT n FROM ev WHERE (kind = 'a' OR n < 2) IS TRUE":                               `or(eq("kind", 'a'), lt("n", 2))`,
		"SELECT n FROM ev WHERE kind IS NOT DISTINCT FROM 'a' AND uid LIKE 'u%'":             `and(eq("kind", 'a'), like("uid", 'u%'))`,
		"SELECT n FROM ev WHERE CAST(kind AS VARCHAR) = 'a' AND MV_CONTAINS(tags, 'x')":      `and(eq("kind", 'a'), eq("tags", 'x'))`,
		"WITH w AS (SELECT kind AS k FROM ev WHERE n > 0) SELECT * FROM w WHERE k = 'a'":     `and(gt("n", 0), eq("kind", 'a'))`,
		"SELECT kind FROM ev GROUP BY 1 HAVING kind = 'a' AND COUNT(*) > 1":                  `eq("kind", 'a')`,
		"SELECT * FROM (SELECT kind AS k, COUNT(*) c FROM ev GROUP BY 1) WHERE k IN ('a')":   `in("kind", ['a'])`,
		"SELECT * FROM (SELECT kind AS k FROM ev WHERE n > 0 GROUP BY 1 LIMIT 1) WHERE k=''": `gt("n", 0)`,
	} {
		if _, err := answer(t, &Session{Store: watched}, text); err != nil || watched.innermost.Filter.String() != want {
			t.Errorf("%s\n has %s (%v)\nwant %s", text, watched.innermost.Filter, err, want)
		}
	}
}

// The segments have 2, 2, 1 and 1 rows: of 1 January, 2 January, 29 February and 10 March.
func TestConditionsOnTimePruneSegments(t *testing.T) {
	s, store := sample(t)
	for condition, want := range map[string]struct {
		rows    string
		scanned int64
	}{
		"__time >= TIMESTAMP '2024-02-01'":                                  {"[2]", 2},
		"'2024-01-02' > __time":                                             {"[2]", 2},
		"__time BETWEEN DATE '2024-01-02' AND '2024-01-02 06:00'":           {"[1]", 2},
		"__time NOT BETWEEN DATE '2024-01-01' AND DATE '2024-03-01'":        {"[1]", 1},
		"NOT (__time < '2024-03-01' OR kind = 'a')":                         {"[1]", 1},
		"__time > TIMESTAMP '2024-03-11' - INTERVAL '1' DAY":                {"[1]", 1},
		"__time IN ('2024-01-02', TIMESTAMP '2024-02-29 06:00:00')":         {"[2]", 3},
		"TIME_IN_INTERVAL(__time, '2024-02/P1M') AND n > 0":                 {"[1]", 1},
		"TIMESTAMP_TO_MILLIS(__time) <= 1704103200000":                      {"[1]", 2},
		"CAST(__time AS DATE) = DATE '2024-01-02'":                          {"[2]", 2},
		"FLOOR(__time TO MONTH) > TIMESTAMP '2024-02-01'":                   {"[1]", 1},
		"FLOOR(__time TO MONTH) <= TIMESTAMP '2024-02-02'":                  {"[5]", 5},
		"FLOOR(__time TO MONTH) <> TIMESTAMP '2024-01-01'":                  {"[2]", 2},
		"FLOOR(__time TO MONTH) = TIMESTAMP '2024-01-02'":                   {"[0]", 0},
		"TIME_FLOOR(__time, 'P1D', NULL, '+09:00') = '2024-01-01T15:00:00'": {"[3]", 4},
	} {
		before := store.Stats().RowsScanned
		expect(t, s, "SELECT COUNT(*) FROM (SELECT * FROM ev) WHERE "+condition, want.rows)
		if scanned := store.Stats().RowsScanned - before; scanned != want.scanned {
			t.Errorf("%s scanned %d rows, want %d", condition, scanned, want.scanned)
		}
		// An aggregate's filter is not rewritten.
		expect(t, s, "SELECT COUNT(*) FILTER (WHERE "+condition+") FROM ev", want.rows)
	}
	expect(t, s, "EXPLAIN SELECT 1 FROM (SELECT FLOOR(__time TO MONTH) AS m FROM ev GROUP BY 1) WHERE m = DATE '2024-03-01' LIMIT 0",
		`["read","table \"ev\": 1 of 4 segments"] ["where","range(\"__time\", 2024-03-01T00:00:00.000Z, 2024-04-01T00:00:00.000Z, false, true)"] `+
			`["group by","time_floor(\"__time\", <P1M>)"] ["select","time_floor(\"__time\", <P1M>) as \"m\""] `+
			`["where","eq(\"m\", 2024-03-01T00:00:00.000Z)"] ["limit","0"] ["select","1 as \"EXPR$0\""]`)
}
