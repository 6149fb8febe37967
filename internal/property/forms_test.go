package property

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/sql"
)

func TestSQLAndJSONAndGoAgree(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		events := randomEvents(random, oneOf(random, 40, 1500))
		l := randomLayout(random, len(events))
		store := l.store(t, events)
		for inJSON, style := 0, 0; inJSON < scaled(25); style++ {
			q := randomQuestion(random)
			want := ask(t, store, q.query())
			expect(t, want, q.answer(events), l, q.query())
			expect(t, askInSQL(t, store, q.sql(style)), want, l, q.sql(style))
			if spec, ok := q.native(); ok {
				text, err := json.Marshal(spec)
				check(t, err)
				expect(t, askInJSON(t, store, text, want), want, l, string(text))
				inJSON++
			}
		}
	})
}

func askInSQL(t *testing.T, store *ogham.Store, text string) (rows [][]any) {
	t.Helper()
	statement, err := (&sql.Session{Store: store}).Prepare(t.Context(), text)
	if err != nil {
		t.Fatal(text, "\n", err)
	}
	for row, err := range statement.Rows(t.Context()) {
		check(t, err)
		values := make([]any, len(statement.Columns()))
		for i := range values {
			values[i], err = row.Value(i)
			check(t, err)
			if at, ok := values[i].(time.Time); ok {
				values[i] = at.UnixMilli()
			}
		}
		rows = append(rows, values)
	}
	return rows
}

// askInJSON reads each number as the type of the cell that it should equal, since JSON has only one.
func askInJSON(t *testing.T, store *ogham.Store, text []byte, like [][]any) (rows [][]any) {
	t.Helper()
	var out bytes.Buffer
	if err := native.Run(t.Context(), store, text, &out); err != nil {
		t.Fatal(string(text), "\n", err)
	}
	var results []struct{ Event map[string]json.RawMessage }
	check(t, json.Unmarshal(out.Bytes(), &results))
	for r, result := range results {
		var row []any
		for i := 0; result.Event[outputName(i)] != nil; i++ {
			var model any
			if r < len(like) {
				model = like[r][i]
			}
			row = append(row, decodeLike(result.Event[outputName(i)], model))
		}
		rows = append(rows, row)
	}
	return rows
}

func decodeLike(text json.RawMessage, model any) any {
	switch model.(type) {
	case int64:
		return decode[int64](text)
	case []float64:
		return decode[[]float64](text)
	}
	return decode[any](text)
}

func decode[T any](text json.RawMessage) any {
	var value *T
	if err := json.Unmarshal(text, &value); err != nil {
		return fmt.Errorf("%s: %w", text, err)
	} else if value == nil {
		return nil
	}
	return *value
}
