// Package testenv finds what some tests need from outside the project.
package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Shared returns a path in the folder of real inputs and Druid's answers: $OGHAM_SHARED, or else
// "shared" beside the project. It skips the test when the path is absent.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	root := os.Getenv("OGHAM_SHARED")
	if root == "" {
		_, file, _, _ := runtime.Caller(0)
		root = filepath.Join(filepath.Dir(file), "..", "..", "..", "shared")
	}
	full := filepath.Join(append([]string{root}, path...)...)
	if _, err := os.Stat(full); err != nil {
		Missing(t, err.Error())
	}
	return full
}

// Missing skips a test that lacks something, or fails it when OGHAM_NO_SKIP is set, as it is in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("OGHAM_NO_SKIP") != "" {
		t.Fatalf("this test may not skip: %s", what)
	}
	t.Skip(what)
}
