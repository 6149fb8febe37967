package sql

import (
	"os"
	"strings"
	"testing"

	"github.com/ogham/ogham"
)

// newSession returns a session that may do anything, over an empty store.
func newSession(t testing.TB, options ogham.Options) (*Session, *ogham.Store) {
	options.NoAutoCompaction = true
	store, err := ogham.Open(t.TempDir(), &options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return &Session{Store: store, AllowWrites: true, AllowExtern: true}, store
}

// sample is newSession with the tables of testdata/tables.sql.
func sample(t testing.TB) (*Session, *ogham.Store) {
	s, store := newSession(t, ogham.Options{})
	runScript(t, s, readFile(t, "testdata/tables.sql"))
	return s, store
}

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func runScript(t testing.TB, s *Session, text string) {
	t.Helper()
	for statement, err := range s.Script(t.Context(), text) {
		if err == nil {
			_, err = rowsOf(t, statement)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// rowsOf spells a result as JSON arrays with spaces between them, or as "none".
func rowsOf(t testing.TB, statement *Statement) (string, error) {
	var text []byte
	for row, err := range statement.Rows(t.Context()) {
		if err == nil {
			text, err = row.AppendArray(append(text, ' '))
		}
		if err != nil {
			return "", err
		}
	}
	if text == nil {
		return "none", nil
	}
	return string(text[1:]), nil
}

func answer(t testing.TB, s *Session, text string, parameters ...any) (string, error) {
	statement, err := s.Prepare(t.Context(), text, parameters...)
	if err != nil {
		return "", err
	}
	return rowsOf(t, statement)
}

// expect checks a statement's rows or, if want starts with "! ", that its error holds the rest.
func expect(t testing.TB, s *Session, text, want string, parameters ...any) {
	t.Helper()
	got, err := answer(t, s, text, parameters...)
	if part, fails := strings.CutPrefix(want, "! "); fails && err != nil && strings.Contains(err.Error(), part) {
		return
	}
	if err != nil {
		got = "error: " + err.Error()
	}
	if got != want {
		t.Errorf("%.500s\n got %.900s\nwant %s", text, got, want)
	}
}
