package infer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/internal/spell"
)

// field is what the files say of one of their fields.
type field struct {
	input.Field
	// in has the positions of the sources that have it.
	in []int
	// first is its first value, if one comes early.
	first any
	// used says that the plan reads it, and so that its name is settled.
	used, excluded bool
	profile        *profile
}

type fieldSet struct {
	all     []*field
	byFold  map[string][]*field
	layouts []input.Layout
}

// find matches a name as a header's names are matched.
func (s *fieldSet) find(name string) *field {
	alike := s.byFold[input.Fold(name)]
	if at := slices.IndexFunc(alike, func(f *field) bool { return f.Name == name }); at >= 0 {
		return alike[at]
	} else if len(alike) == 1 {
		return alike[0]
	}
	return nil
}

func (s *fieldSet) names() (names []string) {
	for _, f := range s.all {
		names = append(names, f.Name)
	}
	return names
}

// add returns false for a second column of one name.
func (s *fieldSet) add(found input.Field, source int, loosely bool) bool {
	f := s.find(found.Name)
	switch {
	case f == nil || f.Name != found.Name && (!loosely || slices.Contains(f.in, source)):
		f = &field{Field: found}
		s.all, s.byFold[input.Fold(f.Name)] = append(s.all, f), append(s.byFold[input.Fold(f.Name)], f)
	case slices.Contains(f.in, source):
		return false
	case f.Null:
		f.Field = found
	}
	f.in = append(f.in, source)
	return true
}

// describe gathers the fields of all the sources.
func (in *inference) describe(ctx context.Context) error {
	in.fields.byFold = map[string][]*field{}
	for i, source := range in.sources {
		err := source.Use(func(file input.File) error {
			layout, err := input.Describe(ctx, file, in.plan.Format, in.expectedNames())
			if in.fields.layouts = append(in.fields.layouts, layout); err != nil {
				return err
			}
			return in.addLayout(i, layout)
		})
		if err != nil {
			return err
		}
	}
	for _, name := range in.Plan.Exclude {
		f := in.fields.find(name)
		if f == nil && len(in.fields.all) > 0 {
			return fmt.Errorf("--exclude: %w", in.missing(name))
		} else if f != nil {
			f.excluded = true
		}
	}
	return nil
}

func (in *inference) expectedNames() (names []string) {
	if in.table != nil {
		names = in.table.Inputs()
	}
	if in.plan.Time.Field != "" {
		names = append(names, in.plan.Time.Field)
	}
	return names
}

func (in *inference) addLayout(source int, layout input.Layout) error {
	name, paths := in.sources[source].Name, in.Plan.Format.Paths
	if layout.HeaderLine > int64(in.plan.Format.SkipLines)+1 {
		in.notef("the header of %s is on line %d, and the lines above it are ignored", name, layout.HeaderLine)
	}
	for _, given := range slices.Sorted(maps.Keys(paths)) {
		if len(layout.Fields) > 0 && layout.Delimiter == "" {
			in.fields.add(input.Field{Name: given, Path: paths[given]}, source, false)
		}
	}
	for i, found := range layout.Fields {
		switch {
		case found.Name == "":
			in.notef("column %d of %s has no name, and is left out: --columns names the columns", i+1, name)
		case layout.Delimiter == "" && in.isNamedByPath(found):
		case layout.HeaderLine > 0 && startsWithDate(found.Name):
			return &input.Error{File: name, Line: layout.HeaderLine, Err: fmt.Errorf("the header has the time %.40q, so it seems to be an event: name the columns with --columns", found.Name)}
		case layout.Kind == input.JSON && in.isSpeltOtherwise(found):
			if err := in.addOtherSpelling(found, source); err != nil {
				return &input.Error{File: name, Field: found.Name, Err: err}
			}
		case !in.fields.add(found, source, layout.Kind != input.JSON) && !slices.Contains(in.Plan.Exclude, found.Name):
			return &input.Error{File: name, Line: layout.HeaderLine, Field: found.Name, Err: nameTaken(layout)}
		}
	}
	return nil
}

func nameTaken(layout input.Layout) error {
	if layout.Delimiter == "" {
		return errors.New("two columns have this name: --exclude leaves both out")
	}
	return fmt.Errorf("two columns have this name: --columns and --skip-lines %d give them others", max(layout.HeaderLine, 1))
}

// isSpeltOtherwise reports whether JSON has had a field's name at another place, as {"a.b": 1} and {"a": {"b": 1}} have.
func (in *inference) isSpeltOtherwise(found input.Field) bool {
	f := in.fields.find(found.Name)
	return f != nil && f.Name == found.Name && !slices.Equal(f.Path, found.Path) &&
		slices.ContainsFunc(f.in, func(i int) bool { return in.fields.layouts[i].Kind == input.JSON })
}

// addOtherSpelling refuses values at both places, since a name reads only one and the other's would be lost.
func (in *inference) addOtherSpelling(found input.Field, source int) error {
	f := in.fields.find(found.Name)
	if f.Null {
		f.Field = found
	} else if !found.Null && !slices.Contains(in.Plan.Exclude, found.Name) {
		return errors.New("this is the name both of a key and of a nested value: give the nested one another with --field 'NAME=$.a.b', or --exclude both")
	}
	if !slices.Contains(f.in, source) {
		f.in = append(f.in, source)
	}
	return nil
}

// isNamedByPath reports whether a path of the request hides a field, or reads it under another name.
func (in *inference) isNamedByPath(found input.Field) bool {
	for name, path := range in.Plan.Format.Paths {
		if name == found.Name || slices.Equal(path, found.Path) || slices.Equal(path, input.Path{{Key: found.Name}}) {
			return true
		}
	}
	return false
}

func (in *inference) missing(name string) error {
	names := in.fields.names()
	if hint := spell.Hint(name, names); hint != "" {
		return fmt.Errorf("no file has the field %.80q%s", name, hint)
	}
	return fmt.Errorf("no file has the field %.80q: they have %.40q", name, names[:min(len(names), 20)])
}

// use has the plan read a field under a name, which may differ from the file's in letter case.
func (in *inference) use(f *field, name string) error {
	switch format := in.plan.Format; {
	case f.Unstorable != nil:
		return fmt.Errorf("field %.80q: %w", name, f.Unstorable)
	case f.used && f.Name != name:
		return fmt.Errorf("one field is called both %.80q and %.80q: spell it one way", f.Name, name)
	case f.Path != nil:
		format.Paths[name] = f.Path
	case f.Name != name && slices.ContainsFunc(f.in, func(i int) bool { return in.fields.layouts[i].Kind == input.JSON }):
		for from, to := range format.Renames {
			if to == f.Name {
				format.Renames[from] = name
			}
		}
		format.Renames[f.Name] = name
	}
	f.Name, f.used = name, true
	return nil
}

// bindFields finds each field that the plan reads. Only a table's own dimension may be missing.
func (in *inference) bindFields() error {
	computing := *in.schema
	computing.Dimensions = nil
	needed := append(computing.Inputs(), in.plan.Time.Field)
	for _, name := range append(in.schema.Inputs(), in.plan.Time.Field) {
		f, isNeeded := in.fields.find(name), slices.Contains(needed, name)
		switch {
		case len(in.fields.all) == 0, f == nil && !isNeeded && len(in.Dimensions) == 0:
			continue
		case f == nil && in.table != nil:
			return fmt.Errorf("%w\n--rename OLD=NEW gives a field the name that the table reads, and --aggregated reads a dump's metrics", in.missing(name))
		case f == nil:
			return in.missing(name)
		}
		if err := in.use(f, name); err != nil {
			return err
		}
		for i, layout := range in.fields.layouts {
			if isNeeded && len(layout.Fields) > 0 && !slices.Contains(f.in, i) {
				return &input.Error{File: in.sources[i].Name, Field: name, Err: errLacking}
			}
		}
	}
	in.noteUnused()
	return nil
}

var errLacking = errors.New("the file lacks it: if it has it under another name, give --rename OLD=NEW")

func (in *inference) noteUnused() {
	var unused []string
	for _, f := range in.fields.all {
		switch {
		case f.used || f.excluded || f.Null || f.Name == column.TimeName:
		case f.Unstorable != nil && len(in.Dimensions) == 0:
			in.notef("the field %.80q is left out: %v", f.Name, f.Unstorable)
		case len(in.Dimensions) == 0:
			unused = append(unused, fmt.Sprintf("%.80q", f.Name))
		}
	}
	if unused != nil {
		in.notef("the table has no column for %s: --dimension and --metric list the columns to fill", strings.Join(unused, ", "))
	}
}
