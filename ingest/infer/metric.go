package infer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

var (
	typedAggregators = []string{"sum", "min", "max", "first", "last"}
	aggregators      = append([]string{"count", "theta", "hll", "tuple", "quantiles", "hyperunique", "cardinality"}, typedAggregators...)
	options          = []string{"type", "size", "exact", "format", "width", "from_sketches", "hashing", "encoding", "by_row"}
)

func lacksType(metric query.Expr) bool {
	return slices.Contains(typedAggregators, metric.Op) && metric.Options["type"] == nil
}

func (in *inference) readMetrics() error {
	var metrics []query.Expr
	for _, text := range in.Metrics {
		metric, err := in.parseMetric(text)
		if err != nil {
			return fmt.Errorf("--metric %.200q: %w", text, err)
		}
		metrics = append(metrics, in.withStoredType(metric))
	}
	if len(in.Metrics) == 0 && in.table != nil {
		metrics = slices.Clone(in.table.Metrics)
	}
	for i, metric := range metrics {
		if in.Aggregated {
			metrics[i] = ingest.Merging(metric, in.stampOf(metric))
		} else if len(metric.Args) == 1 && in.sketchFamily(metric.Args[0].Name()) == metric.Op {
			metrics[i] = metric.FromSketches()
		}
	}
	// Without a count, nothing would say how many events a row stands for.
	counts := func(m query.Expr) bool { return m.Op == "count" && m.Filter == nil || m.Name() == countName }
	if in.table == nil && in.merges() && !in.Aggregated && !slices.ContainsFunc(metrics, counts) {
		name := countName
		for in.fields.find(name) != nil {
			name += "_count"
		}
		metrics = append(metrics, query.Count().As(name))
		in.chose("metric", name+"=count()", false)
	}
	in.schema.Metrics = metrics
	return nil
}

const countName = "events"

func (in *inference) withStoredType(metric query.Expr) query.Expr {
	if in.table == nil || !lacksType(metric) {
		return metric
	}
	for _, stored := range in.table.Metrics {
		if kind, typed := stored.Options["type"]; typed && stored.Name() == metric.Name() {
			return metric.With("type", kind)
		}
	}
	return metric
}

// stampOf returns the field that has the times of a stored first or last.
func (in *inference) stampOf(metric query.Expr) string {
	if name := metric.Name() + stampSuffix; in.fields.find(name) != nil {
		return name
	}
	return column.TimeName
}

// checkNotAggregated refuses to count a dump's rows as one event each.
func (in *inference) checkNotAggregated() error {
	for _, metric := range in.schema.Metrics {
		if f := in.fields.find(metric.Name()); metric.Op == "count" && f != nil && !f.excluded && in.plan.Time.Field == column.TimeName {
			return fmt.Errorf("the files seem to be a dump, as they have %s and the count %.80q: give --aggregated, or --exclude that field", column.TimeName, f.Name)
		}
	}
	return nil
}

// stampSuffix ends the name of the column in which a dump has the times of a first or a last.
const stampSuffix = column.TimeName

// sketchFamily returns that of the sketches that a field holds, or "".
func (in *inference) sketchFamily(name string) string {
	f := in.fields.find(name)
	if f == nil {
		return ""
	}
	const shortest = 10 // seven bytes, as an empty hyperUnique has
	text, _ := f.first.(string)
	data, err := family.FromBase64(text)
	if err != nil || len(text) < shortest {
		return ""
	}
	for _, candidate := range catalog.Families() {
		if _, err := candidate.Decode(data); err == nil {
			return candidate.Name
		}
	}
	return ""
}

// parseMetric reads NAME=AGGREGATOR(ARGUMENT, ..., OPTION=VALUE, ...) [where CONDITION].
func (in *inference) parseMetric(text string) (metric query.Expr, err error) {
	name, call, _ := strings.Cut(text, "=")
	op, rest, opened := strings.Cut(call, "(")
	args, rest, closed := splitArguments(rest)
	if name, op = strings.TrimSpace(name), strings.ToLower(strings.TrimSpace(op)); name == "" || !opened || !closed || strings.Contains(name, "(") {
		return metric, errors.New("write NAME=AGGREGATOR(ARGUMENTS), as in users=theta(uid)")
	}
	if !slices.Contains(aggregators, op) {
		return metric, fmt.Errorf("the aggregators are %s%s", strings.Join(aggregators, ", "), spell.Hint(op, aggregators))
	}
	metric = query.Call(op).As(name)
	for _, arg := range args {
		if metric, err = in.addArgument(metric, strings.TrimSpace(arg)); err != nil {
			return metric, err
		}
	}
	if (op == "first" || op == "last") && len(metric.Args) == 1 {
		metric.Args = append(metric.Args, query.Time())
	}
	if len(metric.Args) == 0 && op != "count" {
		return metric, fmt.Errorf("%s needs a field", op)
	}
	if rest = strings.TrimSpace(rest); rest == "" {
		return metric, nil
	} else if !strings.HasPrefix(strings.ToLower(rest), "where") {
		return metric, fmt.Errorf("%.40q follows the arguments, where only \"where CONDITION\" can", rest)
	}
	filter, err := parseCondition(rest[len("where"):])
	return metric.Where(filter), err
}

func (in *inference) addArgument(metric query.Expr, text string) (query.Expr, error) {
	option, value, _ := strings.Cut(text, "=")
	option, value = strings.TrimSpace(option), strings.Trim(value, " '")
	switch n, err := strconv.Atoi(value); {
	case text == "" || text == "*":
		return metric, nil
	case value == "" || !slices.Contains(options, option):
	case err == nil:
		return metric.With(option, n), nil
	case value == "true" || value == "false":
		return metric.With(option, value == "true"), nil
	default:
		return metric.With(option, value), nil
	}
	arg, err := in.parseExpression(text)
	metric.Args = append(metric.Args, arg)
	return metric, err
}

// withOption adds an option to the text of a metric.
func withOption(metric, option string) string {
	_, call, _ := strings.Cut(metric, "(")
	_, rest, _ := splitArguments(call)
	return metric[:len(metric)-len(rest)-1] + ", " + option + ")" + rest
}

// splitArguments reads up to the bracket that closes a call, and returns what follows it.
func splitArguments(text string) (args []string, rest string, closed bool) {
	depth, from, quote := 0, 0, rune(0)
	for at, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case r == '(' || r == '[':
			depth++
		case depth == 0 && r == ',':
			args, from = append(args, text[from:at]), at+1
		case depth == 0 && r == ')':
			return append(args, text[from:at]), text[at+1:], true
		case r == ')' || r == ']':
			depth--
		}
	}
	return nil, "", false
}

// parseExpression reads SQL, or a field's bare name, which then needs no quotes whatever it holds.
func (in *inference) parseExpression(text string) (query.Expr, error) {
	if text = strings.TrimSpace(text); in.fields.find(text) != nil {
		return query.Col(text), nil
	}
	e, err := sql.Scope{Open: true}.Expression(text)
	return keepingFractions(e, text).As(""), err
}

func parseCondition(text string) (query.Expr, error) {
	e, err := sql.Scope{Open: true}.Filter(text)
	return keepingFractions(e, text), err
}

// keepingFractions makes a division of fields one of doubles. Otherwise 1/2 would be 0 or 0.5 by
// whether some other row of the file has a fraction.
func keepingFractions(e query.Expr, text string) query.Expr {
	if !strings.Contains(text, "/") {
		return e
	}
	e.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		e.Args[i] = keepingFractions(arg, text)
	}
	if e.Op == "div" && slices.ContainsFunc(e.Columns(), func(name string) bool { return name != column.TimeName }) {
		e.Args[0] = query.Call("mul", e.Args[0], query.Lit(1.0))
	}
	return e
}
