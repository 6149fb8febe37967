package sql

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/input"
)

// extern is the input that an EXTERN names.
type extern struct {
	source *spec.Spec
	fields []column.Field
}

// These columns of an extern's batches tell where each row came from. No declared column may have their names.
const (
	fileColumn = "EXTERN$file"
	lineColumn = "EXTERN$line"
)

func (p *planner) extern(source *syntax.Source) *relation {
	args, declared := source.Extern.Args, source.Extern.Columns
	switch {
	case !p.session.AllowExtern:
		p.fail(source.At, "EXTERN is %w", ErrNotAllowed)
	case len(args) == 3 && declared == nil:
		declared = p.signature(args[2])
	case len(args) != 2 || declared == nil:
		p.fail(source.At, `write TABLE(EXTERN('input source', 'input format')) EXTEND ("column" TYPE, ...)`)
	}
	if p.err != nil {
		return noRows()
	}
	e := &extern{source: &spec.Spec{}}
	p.readJSON(args[0], "input source", e.source.ParseSource)
	p.readJSON(args[1], "input format", e.source.ParseFormat)
	families := p.declare(e, declared)
	r := newRelation("EXTERN", &origin{fields: e.fields, hashing: p.hashing, limits: p.limits, description: "EXTERN", files: e})
	for i, family := range families {
		if family != "" {
			r.columns[i].term = builder{planner: p, at: declared[i].Type.At}.decoded(family, r.columns[i].term)
		}
	}
	r.origin.fields = slices.Concat(e.fields, textFields(fileColumn), []column.Field{{Name: lineColumn, Type: column.Type{Kind: column.Long}}})
	return r
}

func (p *planner) readJSON(e *syntax.Expr, what string, parse func([]byte) error) {
	text, ok := p.constants("EXTERN").lower(e).value().(string)
	if !ok {
		p.fail(e.At, "the %s must be a string that holds JSON", what)
	} else if err := parse([]byte(text)); err != nil {
		p.fail(e.At, "in the %s: %w", what, err)
	}
}

// signature reads the older way to declare columns: [{"name": "x", "type": "long"}, ...].
func (p *planner) signature(e *syntax.Expr) (declared []syntax.Declaration) {
	p.readJSON(e, "signature", func(text []byte) error {
		root, err := jsondoc.Parse(text)
		if err != nil {
			return err
		}
		for _, item := range root.Items() {
			name, typeName := item.Get("name").Text(), item.Get("type").Text()
			declared = append(declared, syntax.Declaration{Name: syntax.Name{At: e.At, Text: name}, Type: syntax.Name{At: e.At, Text: typeName}})
		}
		if len(declared) == 0 {
			root.Failf("needs at least one column")
		}
		return root.Finish()
	})
	return declared
}

var nativeKinds = map[string]column.Kind{"STRING": column.String, "LONG": column.Long}

// declare gives an extern its fields, and returns the family of each that holds sketches in base64.
func (p *planner) declare(e *extern, declared []syntax.Declaration) (families []string) {
	taken := map[string]bool{fileColumn: true, lineColumn: true, "": true}
	for _, d := range declared {
		word := strings.ToUpper(d.Type.Text)
		kind, family := max(typeKinds[word], nativeKinds[word]), ""
		if inner, ok := strings.CutPrefix(word, "COMPLEX<"); ok {
			if kind, family = column.String, complexTypes[strings.TrimSuffix(inner, ">")]; family == "" {
				p.refuse(d.Type.At, "the type %.80s is not supported", d.Type.Text)
			}
		}
		switch {
		case kind == column.Null || word == "DATE":
			p.unknown(d.Type, slices.Collect(maps.Keys(typeKinds)), "a column of EXTERN cannot have the type %.80s", d.Type.Text)
		case taken[d.Name.Text]:
			p.fail(d.Name.At, "the name %.80q is taken", d.Name.Text)
		case len(e.fields) == maxColumns:
			p.fail(d.Name.At, "EXTERN can have at most %d columns", maxColumns)
		}
		if p.err != nil {
			break
		}
		taken[d.Name.Text] = true
		e.fields, families = append(e.fields, column.Field{Name: d.Name.Text, Type: column.Type{Kind: kind}}), append(families, family)
	}
	return families
}

// reading is what one run asks of an extern, beyond its rows.
type reading struct {
	// required are the fields that every file must have.
	required []string
	// needsRecords refuses an empty input, as a failed export would leave.
	needsRecords bool
	// done, unless nil, hears of each file once it has been read.
	done func(name string, summary input.Summary) error
}

// read yields the columns that a query uses. One that no file has is probably misspelt, so it is an error.
func (e *extern) read(ctx context.Context, used []string, r reading, yield func(*column.Batch) error) error {
	sources, err := e.source.Sources()
	if err != nil {
		return err
	}
	c, options := converter{placed: slices.Contains(used, lineColumn)}, input.Options{}
	for _, field := range e.fields {
		if slices.Contains(used, field.Name) {
			c.fields, options.Fields = append(c.fields, field), append(options.Fields, field.Name)
		}
	}
	if options.Required = r.required; len(sources) == 1 {
		options.Required = options.Fields // which refuses a header at once
	}
	absent, records := slices.Clone(options.Fields), int64(0)
	for _, source := range sources {
		err := source.Use(func(file input.File) error {
			summary, err := input.Read(ctx, file, e.source.Plan.Format, options, func(rows *input.Rows) error { return c.pass(file.Name, rows, yield) })
			if records += summary.Records; summary.Records > 0 {
				absent = slices.DeleteFunc(absent, func(name string) bool { return !slices.Contains(summary.Absent, name) })
			}
			if err != nil || r.done == nil {
				return err
			}
			return r.done(file.Name, summary)
		})
		if err != nil {
			return err
		}
	}
	switch {
	case records == 0 && r.needsRecords:
		return errors.New("the input is empty, so nothing was replaced")
	case records > 0 && len(absent) > 0:
		return fmt.Errorf("no file has the field %.80q, which EXTEND declares", absent[0])
	}
	return nil
}

// converter gives a file's values their declared types.
type converter struct {
	fields []column.Field
	// placed adds the columns that tell where each row came from.
	placed  bool
	buffers []column.Buffer
}

func (c *converter) pass(file string, rows *input.Rows, yield func(*column.Batch) error) error {
	if len(rows.Bad) > 0 {
		return rows.Bad[0]
	}
	batch := &column.Batch{Len: len(rows.Lines)}
	if c.buffers = column.Resize(c.buffers, len(c.fields)); batch.Len == 0 {
		return nil
	}
	for i, field := range c.fields {
		v, err := c.buffers[i].Convert(rows.Batch.Vectors[i], field.Type.Kind, true)
		if fault, ok := errors.AsType[*column.RowError](err); ok {
			fault.Column = field.Name
			return rows.Locate(fault)
		} else if err != nil {
			return err
		}
		batch.Add(field.Name, v)
	}
	if c.placed {
		batch.Add(fileColumn, new(column.Buffer).Gather(column.Strings(file), make([]uint32, batch.Len))).Add(lineColumn, column.Longs(rows.Lines...))
	}
	return yield(batch)
}

// placeFault turns a fault in a row of a batch into one at a line of a file, if the batch tells which.
func placeFault(batch *column.Batch, err error) error {
	fault, ok := errors.AsType[*column.RowError](err)
	switch lines := batch.Column(lineColumn); {
	case !ok:
		return err
	case lines == nil:
		return fmt.Errorf("column %.80q: %w", fault.Column, fault.Err)
	default:
		return &input.Error{File: strings.Clone(batch.Column(fileColumn).Text(fault.Row)), Line: lines.Longs[fault.Row], Field: fault.Column, Err: fault.Err}
	}
}
