package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is a file's syntax.
type Kind uint8

// The kinds of file.
const (
	// Auto goes by the file's extension or, failing that, its first line.
	Auto Kind = iota
	// CSV is RFC 4180: a quoted field may hold delimiters, line breaks and doubled quotes.
	CSV
	// TSV has one record a line, and quotes are ordinary text.
	TSV
	// JSON is objects one after another, on a line each or spread over several, or one array of objects.
	JSON
	// Parquet is read by column. Auto knows it by its first bytes.
	Parquet
)

// Format says how to read a file. The zero value reads most files.
type Format struct {
	Kind Kind
	// Delimiter parts the fields of CSV or TSV. Empty selects the comma, semicolon, tab or bar that parts the header.
	Delimiter string
	// ListDelimiter parts the values of a CSV or TSV field that holds a list. Empty selects U+0001.
	ListDelimiter string
	// Columns names the fields of CSV or TSV. Without it the header does, and any title above that is ignored.
	Columns []string
	// SkipLines is the number of lines of CSV or TSV to ignore before the header or first row.
	SkipLines int
	// Paths gives names to nested values of JSON and Parquet.
	Paths map[string]Path
	// Renames has the new name of a field, by its old one. A file need not have the field.
	Renames map[string]string
	// Nulls are texts that stand for null in any field, such as N/A.
	Nulls []string
}

func (f Format) renamed(name string) string {
	if to, ok := f.Renames[name]; ok {
		return to
	}
	for _, from := range slices.Sorted(maps.Keys(f.Renames)) {
		if Fold(from) == Fold(name) {
			return f.Renames[from]
		}
	}
	return name
}

// Check refuses delimiters that could not be told from each other or from the text around them.
func (f Format) Check() error {
	f = f.withDelimiters()
	switch {
	case f.Kind > Parquet:
		return fmt.Errorf("unknown kind of file %d", f.Kind)
	case f.Kind >= JSON:
		return nil
	case strings.ContainsAny(f.Delimiter, "\"\r\n"):
		return fmt.Errorf("the delimiter %q holds a quote or a line break", f.Delimiter)
	case f.Delimiter == f.ListDelimiter && f.Kind != CSV:
		return fmt.Errorf("%q cannot be both the delimiter and the list delimiter", f.Delimiter)
	case f.SkipLines < 0:
		return errors.New("the number of lines to skip is negative")
	case len(f.Columns) > MaxFields:
		return errTooManyFields
	}
	return nil
}

var errTooManyFields = fmt.Errorf("there are more than %d fields", MaxFields)

func (f Format) withDelimiters() Format {
	if f.Kind == TSV {
		f.Delimiter = cmp.Or(f.Delimiter, "\t")
	}
	f.Delimiter = cmp.Or(f.Delimiter, ",")
	f.ListDelimiter = cmp.Or(f.ListDelimiter, "\x01")
	return f
}

var (
	kindsByExtension     = map[string]Kind{".csv": CSV, ".tsv": TSV, ".tab": TSV, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON}
	compressedExtensions = []string{".gz", ".zst", ".zstd", ".bz2", ".s2", ".sz", ".snappy"}
)

func detectKind(name string, start []byte) Kind {
	name = strings.ToLower(name)
	if extension := filepath.Ext(name); slices.Contains(compressedExtensions, extension) {
		name = strings.TrimSuffix(name, extension)
	}
	if kind, known := kindsByExtension[filepath.Ext(name)]; known {
		return kind
	}
	line, _, _ := bytes.Cut(bytes.TrimSpace(start), newline)
	switch {
	case looksLikeJSON(line):
		return JSON
	case bytes.Contains(line, []byte("\t")):
		return TSV
	}
	return CSV
}

func looksLikeJSON(line []byte) bool { return len(line) > 0 && (line[0] == '{' || line[0] == '[') }
