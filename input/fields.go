package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
)

// Layout is what a file turned out to be.
type Layout struct {
	Kind Kind
	// Delimiter and HeaderLine are those of CSV and TSV. The lines above the header are ignored.
	Delimiter  string
	HeaderLine int64
	// Fields is in order of appearance.
	Fields []Field
}

// Field is a column of a file, or a place in its records.
type Field struct {
	// Name has dots between the keys of a nested field. It is empty for a column without a heading.
	Name string
	// Path is nil unless the field is nested.
	Path Path
	// Unstorable says why no column could hold the field, or is nil.
	Unstorable error
	// Null says that no JSON record gives it a value.
	Null bool
}

// worth ranks what different records of JSON say of one field.
func (f Field) worth() int {
	switch {
	case f.Null:
		return 1
	case f.Unstorable != nil:
		return 2
	}
	return 3
}

// Describe returns a file's layout. Of JSON it reads every record, and of other files their header or
// footer. Expected fields, if any are known, help to find a header.
func Describe(ctx context.Context, file File, format Format, expected []string) (Layout, error) {
	layout, worth := Layout{}, map[string]int{}
	// The key "a.b" and the key "b" inside "a" have one name, but are two fields.
	key := func(f Field) string { return fmt.Sprint(f.Path, f.Name) }
	errEnough := errors.New("the header names every field")
	o := Options{NoDigest: true, discover: true, expected: expected}
	err := newReading(file, format, o).run(ctx, func(s *slot) error {
		found := s.parser.layout()
		if found.Kind != JSON {
			layout = found
			return errEnough
		}
		layout.Kind = JSON
		for _, field := range found.Fields {
			if field.worth() > worth[key(field)] {
				worth[key(field)], layout.Fields = field.worth(), append(layout.Fields, field)
			}
		}
		if len(worth) > MaxFields {
			return &Error{File: file.Name, Err: errTooManyFields}
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return layout, nil
	}
	layout.Fields = slices.DeleteFunc(layout.Fields, func(f Field) bool { return f.worth() < worth[key(f)] })
	err = orParquet(ctx, err, file, format, func(f *parquetFile) error {
		layout = Layout{Kind: Parquet, Fields: f.fields()}
		return nil
	})
	return layout, err
}

// Discover returns the names of a file's fields other than the known ones, in order of appearance. As in
// Druid, they are those at the top level that somewhere hold a scalar other than null, or a list of scalars.
// nested has the others at the top level that hold objects or deeper lists, unless a path of the format reads them.
func Discover(ctx context.Context, file File, format Format, known []string) (names, nested []string, err error) {
	layout, err := Describe(ctx, file, format, known)
	taken, index := map[int]bool{}, indexNames(fieldNames(layout.Fields))
	for _, name := range known {
		if at, _ := index.find(name); at >= 0 && layout.Kind != JSON {
			taken[at] = true
		}
	}
	told := map[string]bool{}
	for _, name := range known {
		told[name] = true
	}
	for _, path := range format.Paths {
		told[path[0].Key] = true
	}
	for i, field := range layout.Fields {
		switch top := field.Name; {
		case taken[i] || slices.Contains(known, field.Name) || field.Name == "" || field.Null:
		case field.Path == nil && field.Unstorable == nil:
			names = append(names, top)
		default:
			if field.Path != nil {
				top = field.Path[0].Key
			}
			if !told[top] {
				told[top], nested = true, append(nested, top)
			}
		}
	}
	return names, nested, err
}

func fieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// nameIndex finds a name among a file's columns.
type nameIndex struct{ exact, loose map[string][]int }

func indexNames(names []string) nameIndex {
	index := nameIndex{map[string][]int{}, map[string][]int{}}
	for i, name := range names {
		index.exact[name] = append(index.exact[name], i)
		index.loose[Fold(name)] = append(index.loose[Fold(name)], i)
	}
	return index
}

// find returns a name's column, or -1.
func (x nameIndex) find(name string) (int, error) {
	found := x.exact[name]
	if found == nil {
		found = x.loose[Fold(name)]
	}
	switch len(found) {
	case 0:
		return -1, nil
	case 1:
		return found[0], nil
	}
	return -1, fmt.Errorf("columns %d and %d both have this name", found[0]+1, found[1]+1)
}

// Fold returns the form in which a name matches a column of CSV, TSV or Parquet that has no exact match.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// markNulls makes a null of each value that is one of the texts.
func markNulls(batch *column.Batch, texts []string) {
	for i, v := range batch.Vectors {
		for at, value := range v.Any {
			if text, ok := value.(string); ok && slices.Contains(texts, text) {
				v.Any[at] = nil
			}
		}
		if v.Type.Kind != column.String {
			continue
		}
		marked := *v
		marked.Nulls = make([]bool, v.Values())
		for at := range marked.Nulls {
			marked.Nulls[at] = v.IsNull(at) || slices.Contains(texts, strings.TrimSpace(v.Text(at)))
		}
		batch.Vectors[i] = &marked
	}
}
