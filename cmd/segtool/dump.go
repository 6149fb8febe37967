package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/export"
)

type dumpCommand struct {
	placeArg
	Table    string         `placeholder:"NAME" help:"The table, where a store has several. For a segment, the table that --spec names."`
	Column   []string       `short:"c" sep:"none" placeholder:"NAME" help:"Dump this column. Repeat it for more; the default is all."`
	Interval []intervalFlag `placeholder:"START/END" help:"Dump only the rows of this time."`
	Where    string         `placeholder:"CONDITION" help:"Dump only the rows for which a condition in SQL is true."`
	Limit    *uint32        `placeholder:"N" help:"Stop after N rows."`
	Format   string         `enum:",table,jsonl,csv,parquet" default:"" placeholder:"FORMAT" help:"table, jsonl, csv or parquet. The default is --output's extension, or else table."`
	Sketches string         `enum:",bytes,estimates" default:"" placeholder:"FORM" help:"bytes or estimates. The default is bytes, but a table shows each sketch's family and estimate."`
	Output   string         `short:"o" placeholder:"FILE" help:"Write a new file, in place of standard output."`
	Spec     string         `placeholder:"SPEC.json" help:"Also write the spec with which ingest loads the dump back."`
	Raw      bool           `help:"Write CSV text exactly, even where a spreadsheet would run it."`
}

func (dumpCommand) Help() string {
	return `Examples:

	segtool dump data --table views --where "show = 'Tides'" --limit 20
	segtool dump index.zip -c __time -c viewers --format csv --sketches estimates
	segtool dump data --table views -o views.parquet --spec views.spec.json
	segtool ingest copy --spec views.spec.json views.parquet`
}

var formatsByExtension = map[string]string{".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".parquet": "parquet", ".txt": "table"}

func (cmd *dumpCommand) format() string {
	if cmd.Output == "" {
		return cmp.Or(cmd.Format, "table")
	}
	return cmp.Or(cmd.Format, formatsByExtension[strings.ToLower(filepath.Ext(cmd.Output))])
}

// Validate is called by the parser of flags.
func (cmd *dumpCommand) Validate() error {
	switch format := cmd.format(); {
	case format == "":
		return fmt.Errorf("the name %s does not say which --format to write", cmd.Output)
	case cmd.Limit != nil && *cmd.Limit == 0:
		return errors.New("--limit must be at least 1")
	case cmd.Raw && format != "csv":
		return errors.New("--raw applies only to --format csv")
	case cmd.Spec == "":
	case format == "table":
		return errors.New("--spec needs --format jsonl, parquet or csv")
	case format == "csv" && !cmd.Raw:
		return errors.New("--spec needs CSV to be --raw, as text that is made safe for a spreadsheet would come back changed")
	case filepath.Clean(cmd.Spec) == filepath.Clean(cmd.Output):
		return errors.New("--spec and --output name one file")
	}
	return nil
}

func (cmd *dumpCommand) Run(c *console) error {
	if cmd.format() == "parquet" && cmd.Output == "" && isTerminal(c.unescaped()) {
		return errors.New("a terminal cannot show Parquet: name a file with --output, or redirect it")
	}
	what, err := cmd.place()
	if err != nil {
		return err
	} else if what == aStore {
		return storeArg{cmd.Path}.read(func(store *ogham.Store) error { return cmd.dumpTable(c, store) })
	}
	open := export.OpenSegment
	if what == aDruidSegment {
		open = export.OpenDruid
	}
	source, err := open(cmd.Path)
	if err != nil {
		return err
	}
	source.Table = cmp.Or(cmd.Table, source.Table)
	err = errors.Join(cmd.dump(c, source), source.Close())
	if errors.Is(err, errors.ErrUnsupported) && what == aDruidSegment {
		return fmt.Errorf("%w\n--column chooses among the others, which inspect lists", err)
	}
	return err
}

func (cmd *dumpCommand) dumpTable(c *console, store *ogham.Store) error {
	names, err := store.Tables()
	switch {
	case err != nil:
		return err
	case cmd.Table != "":
		names = []string{cmd.Table}
	case len(names) == 0:
		return errors.New("the store has no tables")
	case len(names) > 1:
		return fmt.Errorf("--table must choose one of %q", names)
	}
	source, err := export.OpenTable(c.ctx, store, names[0])
	if err != nil {
		return err
	}
	return errors.Join(cmd.dump(c, source), source.Close())
}

func (cmd *dumpCommand) options(source *export.Source) (options export.Options, err error) {
	options = export.Options{Columns: cmd.Column, Intervals: intervalsOf(cmd.Interval), Estimates: cmd.Sketches == "estimates"}
	if cmd.Limit != nil {
		options.Limit = int(*cmd.Limit)
	}
	if cmd.Spec != "" {
		options.Restore = export.Format(cmd.format())
	}
	if cmd.Where != "" {
		if options.Filter, err = (sql.Scope{Columns: source.Columns}).Filter(cmd.Where); err != nil {
			err = fmt.Errorf("--where: %w", err)
		}
	}
	return options, err
}

func (cmd *dumpCommand) dump(c *console, source *export.Source) error {
	options, err := cmd.options(source)
	if err != nil {
		return err
	}
	dump, err := source.Dump(options)
	if err != nil {
		return err
	}
	writeRows := func() error {
		if cmd.Output == "" {
			return cmd.write(c, dump)
		}
		return createFile(cmd.Output, func(file io.Writer) error { return cmd.write(newConsole(c.ctx, nil, file, c.errs), dump) })
	}
	if cmd.Spec == "" {
		return writeRows()
	}
	return createFile(cmd.Spec, func(file io.Writer) error {
		if _, err := file.Write(dump.Spec()); err != nil {
			return err
		}
		return writeRows()
	})
}

func (cmd *dumpCommand) write(c *console, dump *export.Dump) error {
	var columns []resultColumn
	for _, f := range dump.Columns() {
		kind := f.Type.Kind
		columns = append(columns, resultColumn{f.Name, kind == column.String, kind == column.Long || kind.Real()})
	}
	var format rowFormat
	switch cmd.format() {
	case "parquet":
		return dump.WriteParquet(c.ctx, c.unescaped())
	case "jsonl":
		format = &jsonFormat{lines: true}
	case "csv":
		format = &csvFormat{columns: columns, raw: cmd.Raw}
	default:
		format = newTableFormat(columns, cmd.Sketches == "bytes")
	}
	return printRows(c, format, cmd.Raw, dump.Rows(c.ctx))
}

// createFile replaces nothing, and gives a file its name only once it is whole.
func createFile(path string, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is left as it is: remove it, or choose another name", path)
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.%d.partial", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
