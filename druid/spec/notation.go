package spec

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// ownType is that of a transform, a filter or a metric whose expression is written as query.Expr writes itself.
const ownType = "ogham"

func isOwn(v *jsondoc.Value) bool {
	return v.Kind() == jsondoc.Object && has(v, "type") && v.Get("type").Text() == ownType
}

func readOwn(v *jsondoc.Value) query.Expr {
	text := v.Get("expression")
	n := notation{rest: text.Text()}
	e := n.expression(0)
	if n.skip(""); n.rest != "" {
		n.fail()
	}
	if !text.Check(n.err) {
		return query.Lit(nil)
	}
	return e
}

// notation reads what query.Expr.String wrote. After a fault it has no text left.
type notation struct {
	rest string
	err  error
}

func (n *notation) fail() {
	if n.err == nil {
		n.rest, n.err = "", fmt.Errorf("the expression cannot be read from %.40q on", n.rest)
	}
}

// skip passes over spaces, and over a token if that is next.
func (n *notation) skip(token string) (found bool) {
	n.rest, found = strings.CutPrefix(strings.TrimLeft(n.rest, " \t\n"), token)
	return found
}

// word takes the text up to the next punctuation.
func (n *notation) word() string {
	n.skip("")
	end := strings.IndexAny(n.rest, " ,()[]='")
	if end < 0 {
		end = len(n.rest)
	}
	word := n.rest[:end]
	n.rest = n.rest[end:]
	return word
}

// wordBefore takes a word and a token, or else nothing.
func (n *notation) wordBefore(token string) (string, bool) {
	ahead := notation{rest: n.rest[:min(len(n.rest), 64)]}
	size, word := len(ahead.rest), ahead.word()
	if word == "" || !strings.HasPrefix(ahead.rest, token) || word[0] == '"' {
		return "", false
	}
	n.rest = n.rest[size-len(ahead.rest)+len(token):]
	return word, true
}

func (n *notation) expression(depth int) query.Expr {
	if n.skip(""); depth > query.MaxDepth {
		n.rest, n.err = "", errors.New("the expression is nested too deep")
	}
	if quoted, err := strconv.QuotedPrefix(n.rest); err == nil && quoted[0] == '"' {
		name, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		n.rest = n.rest[len(quoted):]
		return query.Col(name)
	}
	op, isCall := n.wordBefore("(")
	if !isCall {
		return query.Lit(n.literal())
	}
	e := query.Call(op)
	for first := true; n.err == nil && !n.skip(")"); first = false {
		if n.skip("where ") {
			e = e.Where(n.expression(depth + 1))
		} else if !first && !n.skip(",") {
			n.fail()
		} else if option, is := n.wordBefore("="); is {
			e = e.With(option, n.scalar())
		} else {
			e.Args = append(e.Args, n.expression(depth+1))
		}
	}
	return e
}

func (n *notation) literal() any {
	if n.skip("<") {
		return n.granularity()
	}
	if !n.skip("[") {
		return n.scalar()
	}
	list := []any{}
	for n.err == nil && !n.skip("]") {
		if len(list) > 0 && !n.skip(",") {
			n.fail()
		}
		list = append(list, n.scalar())
	}
	return list
}

func (n *notation) scalar() any {
	switch {
	case n.skip("'"):
		return n.quoted()
	case n.skip("x'"):
		data, err := hex.DecodeString(n.quoted())
		if err != nil {
			n.fail()
		}
		return data
	}
	before := n.rest
	value, ok := wordValue(n.word())
	if !ok {
		n.rest = before
		n.fail()
	}
	return value
}

func wordValue(word string) (any, bool) {
	if value, named := map[string]any{"null": nil, "true": true, "false": false}[word]; named {
		return value, true
	}
	if whole, err := strconv.ParseInt(word, 10, 64); err == nil {
		return whole, true
	}
	if strings.HasSuffix(word, "Z") {
		ms, err := calendar.ParseISO(word, nil)
		return time.UnixMilli(ms), err == nil
	}
	digits, narrow := strings.CutSuffix(word, "f")
	x, ok := column.ParseDouble(digits)
	if narrow {
		return float32(x), ok
	}
	return x, ok
}

// quoted reads up to the closing quote. A doubled one stands for one.
func (n *notation) quoted() string {
	var text strings.Builder
	for {
		part, rest, closed := strings.Cut(n.rest, "'")
		if text.WriteString(part); !closed {
			n.fail()
			return ""
		}
		if n.rest, closed = strings.CutPrefix(rest, "'"); !closed {
			return text.String()
		}
		text.WriteByte('\'')
	}
}

// granularity reads the rest of <P1D in Asia/Tokyo from 2024-03-01T00:00:00.000Z>.
func (n *notation) granularity() (g query.Granularity) {
	text, rest, closed := strings.Cut(n.rest, ">")
	text, origin, hasOrigin := strings.Cut(text, " from ")
	if g.Period, g.Zone, _ = strings.Cut(text, " in "); g.Period == "none" {
		g.Period = ""
	}
	ms, err := calendar.ParseISO(origin, nil)
	if !closed || hasOrigin && err != nil {
		n.fail()
		return g
	}
	if n.rest = rest; hasOrigin {
		return g.From(ms)
	}
	return g
}
