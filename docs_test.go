package ogham

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestThePromisesNameTestsThatExist(t *testing.T) {
	var sources strings.Builder
	noError(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			sources.Write(ok(os.ReadFile(path)))
		}
		return err
	}))
	named := regexp.MustCompile("`((?:Test|Fuzz)\\w+)`").FindAllStringSubmatch(string(ok(os.ReadFile("docs/reliability.md"))), -1)
	if len(named) == 0 {
		t.Error("the page names no test")
	}
	for _, name := range named {
		if !strings.Contains(sources.String(), "\nfunc "+name[1]+"(") {
			t.Errorf("there is no %s", name[1])
		}
	}
}

func TestTheReadmeShowsTheExampleThatRuns(t *testing.T) {
	_, shown, _ := strings.Cut(string(ok(os.ReadFile("README.md"))), "```go\n")
	shown, _, found := strings.Cut(shown, "```")
	if example := strings.ReplaceAll(string(ok(os.ReadFile("example_test.go"))), "\n\t", "\n"); !found || !strings.Contains(example, shown) {
		t.Errorf("example_test.go does not hold:\n%s", shown)
	}
}

func TestLinksInTheManualLeadToFiles(t *testing.T) {
	link := regexp.MustCompile(`[^}]\]\(([\w./-]+)(#[\w-]*)?\)`) // not Go's Rows[struct{...}](result)
	for _, page := range append(ok(filepath.Glob("docs/*.md")), "README.md") {
		for _, found := range link.FindAllStringSubmatch(string(ok(os.ReadFile(page))), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), found[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
