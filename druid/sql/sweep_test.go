package sql

import (
	"encoding/json"
	"errors"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
)

var sweepCalls = flag.Int("calls", 10, "how many random calls of each function to try")

var sweepArguments = []string{
	"NULL", "1", "0", "-1", "16", "2.5", "'a'", "''", "'P1D'", "'day'", "'thetaSketch'", "TRUE", "CAST(NULL AS BIGINT)", "DATE '2024-01-01'",
	"n", "last_x", "kind", "__time", "n > 1", "STRING_TO_MV('a,b', ',')", "INTERVAL '1' DAY", "n * INTERVAL '1' MONTH", "ARRAY[1, NULL]", "?",
	"th", "hl", "tu", "qu", "DS_CDF(qu, 1)", "THETA_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS(th, 1)", "DECODE_BASE64_COMPLEX('thetaSketch', kind)",
}

var sweepOperators = []string{
	"@ + @", "@ - @", "@ * @", "@ / @", "-(@)", "@ || @", "@ = @", "@ < @", "@ AND @", "NOT @", "@ IS NULL", "@ IS FALSE", "@ IS DISTINCT FROM @",
	"@ IN (@, @)", "@ BETWEEN @ AND @", "@ LIKE @", "CASE WHEN n > 1 THEN @ ELSE @ END", "CASE @ WHEN @ THEN @ END", "ARRAY[@]", "INTERVAL -@ DAY",
	"CAST(@ AS DATE)", "CAST(@ AS VARCHAR)", "CAST(@ AS BOOLEAN)", "EXTRACT(DAY FROM @)", "FLOOR(@ TO DAY)", "POSITION(@ IN @ FROM @)",
	"TIMESTAMPADD(DAY, @, @)", "TIMESTAMPDIFF(DAY, @, @)", "COUNT(DISTINCT @) FILTER (WHERE @)",
}

// Whatever its arguments, a call is refused at a place in the text, fails on a row, or gives JSON of the type that it declared.
func TestEveryFunctionTakesAnyArgumentsCalmly(t *testing.T) {
	s, _ := sample(t)
	random, patterns, answered := rand.New(rand.NewPCG(1, 0)), sweepOperators, 0
	for _, name := range Functions() {
		least, most := functions()[name].arity()
		for n := least; n <= min(most, least+2); n++ {
			patterns = append(patterns, name+"("+strings.TrimSuffix(strings.Repeat("@, ", n), ", ")+")")
		}
	}
	for _, pattern := range patterns {
		for range *sweepCalls {
			call := pattern
			for strings.Contains(call, "@") {
				call = strings.Replace(call, "@", "("+sweepArguments[random.IntN(len(sweepArguments))]+")", 1)
			}
			text := []string{"SELECT " + call + " FROM sk", "SELECT 1 FROM sk WHERE " + call, "SELECT " + call + " FROM sk GROUP BY 1 ORDER BY 1"}[max(0, random.IntN(5)-2)]
			if sweep(t, s, text) {
				answered++
			}
		}
	}
	if answered < len(patterns) {
		t.Errorf("only %d calls had an answer", answered)
	}
}

func sweep(t *testing.T, s *Session, text string) (answered bool) {
	defer func() {
		if fault := recover(); fault != nil {
			t.Errorf("%s: panic: %v", text, fault)
		}
	}()
	var parameters []any
	for range strings.Count(text, "?") {
		parameters = append(parameters, []byte{1})
	}
	statement, err := s.Prepare(t.Context(), text, parameters...)
	if fault, ok := errors.AsType[*Error](err); err != nil {
		if !ok || fault.Line != 1 {
			t.Errorf("%s: %v", text, err)
		}
		return false
	}
	for row, err := range statement.Rows(t.Context()) {
		if err != nil {
			return false
		}
		cell, err := row.AppendJSON(nil, 0)
		declared, got := statement.Columns()[0].SQLType, sqlType(row.batch.Vectors[0].Type, statement.layout.cells[0].form)
		if err != nil || !json.Valid(cell) || got != declared {
			t.Errorf("%s gave %s, a %s, for a %s (%v)", text, cell, got, declared, err)
		}
	}
	return true
}
