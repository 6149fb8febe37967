package main

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/ingest/infer"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

// tableFlags describe a table's rows, in place of a spec.
type tableFlags struct {
	Dimension  []string         `sep:"none" placeholder:"NAME[:KIND]" help:"A column to group and filter by. By default, every field that nothing else reads."`
	Metric     []string         `sep:"none" placeholder:"NAME=AGGREGATOR(ARGS)" help:"count, sum, min, max, first, last, theta, hll, tuple, quantiles, hyperunique or cardinality, of fields or SQL expressions."`
	Derive     []string         `sep:"none" placeholder:"NAME=SQL" help:"Compute a column from the fields."`
	Where      string           `placeholder:"SQL" help:"Keep only the events for which this is true."`
	Exclude    []string         `sep:"none" placeholder:"FIELD" help:"Make no dimension of this field."`
	Rollup     *rollupFlag      `placeholder:"GRANULARITY" help:"Cut times to this, and merge the events that are then alike: hour, PT15M, day@Asia/Tokyo or none."`
	KeepRows   bool             `help:"Store a row for each event. This is the default without --rollup or --metric."`
	Partition  *granularityFlag `placeholder:"GRANULARITY" help:"The time that a segment spans. By default a day, or the rollup if that is longer."`
	Hashing    string           `enum:",text,typed" default:"" placeholder:"RULE" help:"How sketches hash ids: text (the default), or typed as in Druid and Spark."`
	Aggregated bool             `help:"The rows are already aggregated, as a dump's are: merge each metric from the field of its own name."`
}

// rollupFlag is a granularity, or none.
type rollupFlag struct{ granularityFlag }

func (f *rollupFlag) UnmarshalText(text []byte) error {
	if string(text) == "none" {
		return nil
	}
	return f.granularityFlag.UnmarshalText(text)
}

func (f tableFlags) given() bool { return !reflect.ValueOf(f).IsZero() }

func (f tableFlags) request(plan ingest.Plan) infer.Request {
	plan.Exclude = f.Exclude
	var rollup, partition *query.Granularity
	if f.Rollup != nil {
		rollup = &f.Rollup.Granularity
	}
	if f.Partition != nil {
		partition = &f.Partition.Granularity
	}
	return infer.Request{
		Plan: plan, Dimensions: f.Dimension, Metrics: f.Metric, Derived: f.Derive, Where: f.Where, Rollup: rollup, Partition: partition,
		KeepRows: f.KeepRows, Hashing: column.Hashing(f.Hashing), Aggregated: f.Aggregated,
	}
}

// fileFlags say how the files are written. They overrule a spec.
type fileFlags struct {
	Time          string            `placeholder:"FIELD" help:"The field that has each event's time."`
	TimeFormat    string            `placeholder:"FORMAT" help:"iso, posix, millis, micro, nano, or a Joda pattern such as 'd/M/yyyy H:mm'."`
	TimeZone      string            `placeholder:"ZONE" help:"The zone of times that name none. By default UTC."`
	Rename        map[string]string `mapsep:"none" placeholder:"OLD=NEW" help:"Read a field under another name, in the files that have it."`
	Field         map[string]string `mapsep:"none" placeholder:"NAME=PATH" help:"Name a nested value of JSON or Parquet, such as $$.tags[0]."`
	Null          []string          `sep:"none" placeholder:"TEXT" help:"A text that stands for null, such as N/A."`
	Decimal       string            `enum:",point,comma" default:"" placeholder:"MARK" help:"point reads 1,234.5, and comma reads 1.234,5."`
	Format        string            `enum:",csv,tsv,json,parquet" default:"" placeholder:"FORMAT" help:"csv, tsv, json or parquet. By default each file's name or first bytes tell."`
	Delimiter     string            `placeholder:"TEXT" help:"What parts the fields, if it is not a comma, a semicolon, a tab or a bar."`
	ListDelimiter string            `placeholder:"TEXT" help:"What parts the values of a field that holds a list."`
	Columns       []string          `placeholder:"NAME" help:"The names of the columns, for files without a header."`
	SkipLines     uint16            `placeholder:"N" help:"Ignore each file's first lines."`
}

var inputKinds = map[string]input.Kind{"csv": input.CSV, "tsv": input.TSV, "json": input.JSON, "parquet": input.Parquet}

func (f fileFlags) apply(plan *ingest.Plan) error {
	times, format := &plan.Time, &plan.Format
	times.Field, times.Format, times.Zone = cmp.Or(f.Time, times.Field), cmp.Or(f.TimeFormat, times.Format), cmp.Or(f.TimeZone, times.Zone)
	format.Kind, format.SkipLines = cmp.Or(inputKinds[f.Format], format.Kind), cmp.Or(int(f.SkipLines), format.SkipLines)
	format.Delimiter, format.ListDelimiter = cmp.Or(strings.ReplaceAll(f.Delimiter, `\t`, "\t"), format.Delimiter), cmp.Or(f.ListDelimiter, format.ListDelimiter)
	format.Nulls, plan.Decimal = append(format.Nulls, f.Null...), cmp.Or(ingest.DecimalMark(f.Decimal), plan.Decimal)
	if f.Columns != nil {
		format.Columns = f.Columns
	}
	paths, renames := map[string]input.Path{}, map[string]string{}
	maps.Copy(paths, format.Paths)
	maps.Copy(renames, format.Renames)
	maps.Copy(renames, f.Rename)
	for name, text := range f.Field {
		var err error
		if paths[name], err = input.ParsePath(text); err != nil {
			return fmt.Errorf("--field %s: %w", name, err)
		}
	}
	format.Paths, format.Renames = paths, renames
	return format.Check()
}

// noteInference prints what the flags left out. What came from the files can be pasted back as flags.
func noteInference(c *console, result *infer.Result) {
	var stored, inferred []string
	for _, choice := range result.Choices {
		if choice.FromTable {
			stored = append(stored, strings.TrimSpace(choice.Flag+" "+choice.Value))
		} else {
			inferred = append(inferred, strings.TrimSpace("--"+choice.Flag+" "+shellQuoted(choice.Value)))
		}
	}
	if stored != nil {
		c.notef("Taken from the table:\n  %s", strings.Join(stored, "\n  "))
	}
	if inferred != nil {
		c.notef("Inferred:\n  %s", strings.Join(inferred, "\n  "))
	}
	for _, note := range result.Notes {
		c.notef("note: %s", note)
	}
}

// shellQuoted quotes a text, unless a shell would leave it alone.
func shellQuoted(text string) string {
	if strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_.:/@+-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
