// Package csvcell writes the cells of CSV that a spreadsheet may open.
package csvcell

import (
	"bytes"
	"strings"

	"github.com/ogham/ogham/column"
)

// Append appends a cell exactly, in quotes if it needs them. The empty string is "".
func Append(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, ",;\t\"\r\n") { // some locales' spreadsheets split at ; or a tab
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}

// AppendText is Append, with a ' before text that a spreadsheet would run as a formula.
func AppendText(dst, text []byte) []byte {
	if isFormula(text) {
		text = append([]byte("'"), text...)
	}
	return Append(dst, text)
}

// isFormula lets a signed number pass, which is harmless.
func isFormula(text []byte) bool {
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 || !strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return false
	}
	_, isNumber := column.ParseDouble(string(trimmed))
	return !isNumber
}
