package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"segtool": main}) }

// TestScripts runs each file of testdata/scripts, beside the files of testdata/files.txtar.
func TestScripts(t *testing.T) {
	files, err := txtar.ParseFile(filepath.Join("testdata", "files.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	druidSegments, err := filepath.Abs(filepath.Join("..", "..", "druid", "segments", "testdata"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scripts"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each process lingers for a second
			env.Setenv("DRUID", druidSegments)
			return txtar.Write(files, env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"segment": findSegment, "flipbit": flipBit, "capture": capture},
	})
}

// findSegment is "segment STORE", which sets $SEGMENT to one of the store's segment files.
func findSegment(ts *testscript.TestScript, _ bool, args []string) {
	paths, _ := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*.seg"))
	if len(paths) == 0 {
		ts.Fatalf("%s has no segment", args[0])
	}
	ts.Setenv("SEGMENT", paths[0])
}

// capture is "capture NAME PATTERN", which sets $NAME to the pattern's group in the last command's output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// flipBit is "flipbit FILE", which damages the file's first column.
func flipBit(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	data[70] ^= 1
	ts.Check(os.Remove(ts.MkAbs(args[0])))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}

func TestEachCommandHasAnExampleAScriptAndAManualEntry(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join("..", "..", "docs", "segtool.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range kong.Must(&commands{}).Model.Children {
		if !strings.Contains(command.Detail, "\tsegtool "+command.Name) {
			t.Errorf("the help of %s has no example", command.Name)
		}
		if _, err := os.Stat(filepath.Join("testdata", "scripts", command.Name+".txtar")); err != nil {
			t.Error(err)
		}
		words := []string{"segtool " + command.Name}
		for _, flag := range command.Flags {
			words = append(words, "--"+flag.Name)
		}
		for _, word := range words {
			if !bytes.Contains(manual, []byte(word)) {
				t.Errorf("docs/segtool.md does not mention %s, of %s", word, command.Name)
			}
		}
	}
}

func TestOutputIsInertHoweverItIsSplit(t *testing.T) {
	const text, want = "é\x1b[2J\u009b\x9b\r\x7f\u202e😀\t\n", `é\u001b[2J\u009b\ufffd\u000d\u007f\u202e😀` + "\t\n"
	for size := 1; size <= len(text); size++ {
		var out bytes.Buffer
		w := &inertWriter{to: &out}
		for part := range slices.Chunk([]byte(text), size) {
			if n, err := w.Write(part); n != len(part) || err != nil {
				t.Fatal(n, err)
			}
		}
		if out.String() != want {
			t.Errorf("in parts of %d: got %q", size, &out)
		}
	}
}

func TestInertJSONKeepsItsMeaning(t *testing.T) {
	const text = "\\\u009b\x7f\u202e\x1b"
	var out bytes.Buffer
	var back string
	if err := newConsole(t.Context(), nil, &out, nil).printJSON(text); err != nil || json.Unmarshal(out.Bytes(), &back) != nil || back != text {
		t.Errorf("got %q (%v)", &out, err)
	}
}

func TestNumbers(t *testing.T) {
	got := []string{digits(0), digits(999), digits(-100), digits(1234567), byteSize(999), byteSize(1000), byteSize(999_960), byteSize(1 << 62)}
	if want := []string{"0", "999", "-100", "1,234,567", "999 B", "1.0 kB", "1.0 MB", "4.6 EB"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
