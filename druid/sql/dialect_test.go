package sql

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/internal/testenv"
)

func caseFiles(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no cases", err)
	}
	return paths
}

func TestCases(t *testing.T) {
	s, _ := sample(t)
	for _, path := range caseFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			lines := slices.DeleteFunc(strings.Split(readFile(t, path), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
			for pair := range slices.Chunk(lines, 2) {
				expect(t, s, pair[0], strings.TrimSpace(pair[1]))
			}
		})
	}
}

func TestEveryFunctionHasACase(t *testing.T) {
	var cases string
	for _, path := range caseFiles(t) {
		if !strings.HasSuffix(path, "refusals.txt") {
			cases += readFile(t, path)
		}
	}
	for _, name := range Functions() {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(cases) {
			t.Errorf("no case calls %s", name)
		}
	}
}

func TestTheManualListsEveryFunctionAndContextKey(t *testing.T) {
	manual := readFile(t, filepath.Join("..", "..", "docs", "sql.md"))
	_, tables, _ := strings.Cut(manual, "\n## Functions\n")
	tables, _, _ = strings.Cut(tables, "\n## ")
	listed := map[string]bool{}
	for _, row := range regexp.MustCompile(`(?m)^\| [^|]*`).FindAllString(tables, -1) {
		for _, match := range regexp.MustCompile("`([A-Z][A-Z0-9_]*)\\(([^`]*)\\)`").FindAllStringSubmatch(row, -1) {
			listed[match[1]] = true
			if r, ok := functions()[match[1]]; !ok || r.usage != match[2] {
				t.Errorf("the manual has %s, but the function takes (%s), or does not exist", match[0], r.usage)
			}
		}
	}
	for _, name := range Functions() {
		if !listed[name] {
			t.Errorf("the manual lacks `%s(%s)`", name, functions()[name].usage)
		}
	}
	for key := range maps.Keys(contextKeys) {
		if !strings.Contains(manual, "| `"+key+"`") {
			t.Errorf("the manual lacks the context key %s", key)
		}
	}
}

// The order within a tie is open, so the counts are compared in order, and the pages as a set.
func TestWikipediaTopPages(t *testing.T) {
	dir := testenv.Shared(t, "data", "wikipedia")
	s, store := newSession(t, ogham.Options{})
	task, err := spec.Parse([]byte(readFile(t, filepath.Join(dir, "wikipedia-index.json"))))
	if err == nil {
		_, err = ingest.Run(t.Context(), store, task.Plan, ingest.Files(filepath.Join(dir, "wikiticker-2015-09-12-sampled.json.gz"))...)
	}
	if err != nil {
		t.Fatal(err)
	}
	type page struct {
		Page  string `json:"page"`
		Edits int
	}
	var request struct{ Query string }
	var got, want []page
	for path, into := range map[string]any{"wikipedia-top-pages-sql.json": &request, "wikipedia-top-pages-sql.expected.json": &want} {
		if text, err := os.ReadFile(filepath.Join(dir, path)); err != nil || json.Unmarshal(text, into) != nil {
			t.Fatal(path, err)
		}
	}
	statement, err := s.Prepare(t.Context(), request.Query)
	if err != nil {
		t.Fatal(err)
	}
	for row, err := range statement.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, page{})
		if text, err := row.AppendObject(nil); err != nil || json.Unmarshal(text, &got[len(got)-1]) != nil {
			t.Fatal(string(text), err)
		}
	}
	if len(want) != 10 || !slices.EqualFunc(got, want, func(a, b page) bool { return a.Edits == b.Edits && slices.Contains(got, b) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
