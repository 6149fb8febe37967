package fuzz

import (
	"bytes"
	"testing"

	"github.com/ogham/ogham/internal/expr/exprtest"
)

// FuzzEval turns bytes into an expression and batches of rows. Each row must give in its batch what it gives alone.
func FuzzEval(f *testing.F) {
	for _, seed := range []string{"ogham", "\x03\x00\x03\x02\x05\x04", "\x02\x01\x02\x07\xff\x13\x29"} {
		f.Add(bytes.Repeat([]byte(seed), 60))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		choices := exprtest.Choices(data)
		if _, err := exprtest.Check(&choices); err != nil {
			t.Fatal(err)
		}
	})
}
