package spec

import (
	"math"

	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/input"
)

var formatKinds = map[string]input.Kind{"csv": input.CSV, "tsv": input.TSV, "json": input.JSON, "parquet": input.Parquet, "auto": input.Auto}

// ParseFormat reads a lone inputFormat, as SQL's EXTERN has it, into the plan. An error is an *Error.
func (s *Spec) ParseFormat(text []byte) error {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return err
	}
	s.Plan.Format = readFormat(root, root.Get("type"))
	return root.Finish()
}

// readFormat reads an inputFormat, or the older parseSpec, which names its type by another property.
func readFormat(v, typeName *jsondoc.Value) (format input.Format) {
	format.Kind, _ = lower.Pick(typeName, "input format", formatKinds,
		"orc", "avro_ocf", "avro_stream", "protobuf", "kafka", "kinesis", "regex", "lines", "javascript")
	format.Nulls = v.Get("nulls").Texts()
	for _, rename := range v.Get("renames").Members() {
		if format.Renames == nil {
			format.Renames = map[string]string{}
		}
		format.Renames[rename.Name()] = rename.Text()
	}
	if format.Kind != input.CSV && format.Kind != input.TSV {
		format.Paths = readPaths(v.Get("flattenSpec"))
	}
	if format.Kind == input.Parquet {
		v.Accept("binaryAsString")
		return format
	}
	if format.Kind == input.JSON {
		v.Accept("keepNullColumns", "assumeNewlineDelimited", "useJsonNodeReader")
		for _, feature := range v.Get("featureSpec").Members() {
			if feature.BoolOr(false) {
				feature.Failf("is not supported: the input must be standard JSON")
			}
		}
		return format
	}
	format.Delimiter = v.Get("delimiter").TextOr("")
	format.ListDelimiter = v.Get("listDelimiter").TextOr("")
	if skip := v.Get("skipHeaderRows"); skip.IsSet() {
		format.SkipLines = skip.IntIn(0, math.MaxInt32)
	}
	if parse := v.Get("tryParseNumbers"); parse.BoolOr(false) {
		parse.Failf("is not supported: give dimensions a type, and cast in expressions")
	}
	readColumns(v, &format)
	v.Check(format.Check())
	return format
}

// readColumns lets a header win over "columns", as Druid does.
func readColumns(v *jsondoc.Value, format *input.Format) {
	columns := v.Get("columns").Texts()
	header := v.Get("findColumnsFromHeader").BoolOr(v.Get("hasHeaderRow").BoolOr(len(columns) == 0))
	switch {
	case header:
	case len(columns) == 0:
		v.Failf(`needs "columns", or "findColumnsFromHeader": true`)
	default:
		format.Columns = columns
	}
}

func readPaths(flatten *jsondoc.Value) map[string]input.Path {
	flatten.Accept("useFieldDiscovery")
	var paths map[string]input.Path
	for _, field := range flatten.Get("fields").Items() {
		name, path := readPath(field)
		if paths == nil {
			paths = map[string]input.Path{}
		} else if paths[name] != nil {
			field.Failf("the name %.80q is taken by an earlier field", name)
		}
		paths[name] = path
	}
	return paths
}

func readPath(field *jsondoc.Value) (name string, path input.Path) {
	if field.Kind() != jsondoc.Object {
		return field.Text(), input.Path{{Key: field.Text()}}
	}
	name = field.Get("name").Text()
	switch text := field.Get("expr"); field.Get("type").ChoiceOr("root", "path", "jq", "tree") {
	case "root":
		path = input.Path{{Key: text.TextOr(name)}}
	case "tree":
		for _, node := range lower.AtLeast(1, field.Get("nodes")) {
			path = append(path, input.Step{Key: node.Text()})
		}
	default:
		var err error
		path, err = input.ParsePath(text.Text())
		text.Check(err)
	}
	return name, path
}
