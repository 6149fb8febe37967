package ogham_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// floors follows docs/architecture.md. A package that is not named has its parent's floor.
var floors = map[string]int{
	"cmd": 6, "bench": 6, "fuzz": 6, "interop": 6, "examples": 6,
	"druid": 5, "input": 5, "ingest": 5, "export": 5, "inspect": 5, "analysis": 5,
	".": 4, "internal/manifest": 4,
	"writer": 3, "reader": 3, "internal/catalog": 3,
	"segment": 2, "internal/expr": 2, "internal/groupby": 2,
	"index": 1, "sketchcol": 1, "internal/numeric": 1,
	"column": 0, "query": 0, "internal": 0,
}

func floorOf(dir string) int {
	floor, named := floors[dir]
	if !named {
		return floorOf(path.Dir(dir))
	}
	return floor
}

func TestImportsPointDown(t *testing.T) {
	const module = `"github.com/ogham/ogham`
	err := filepath.WalkDir(".", func(file string, _ fs.DirEntry, err error) error {
		dir := filepath.ToSlash(filepath.Dir(file))
		if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || strings.HasSuffix(dir, "test") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, imported := range parsed.Imports {
			rest, ours := strings.CutPrefix(imported.Path.Value, module)
			target := path.Clean("." + strings.TrimSuffix(rest, `"`))
			if ours && (floorOf(target) > floorOf(dir) || dir == "reader" && target == "writer" || dir == "writer" && target == "reader") {
				t.Errorf("%s, on floor %d, imports %s, on floor %d", file, floorOf(dir), target, floorOf(target))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
