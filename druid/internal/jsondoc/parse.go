package jsondoc

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on a document.
const (
	MaxBytes = 16 << 20
	MaxDepth = 128
)

// Parse reads one JSON value. A byte-order mark and trailing commas are accepted, as Druid's own
// examples have them; a repeated property is not. An error is an *Error.
func Parse(data []byte) (*Value, error) {
	p := parser{doc: &document{}}
	root := &Value{doc: p.doc}
	if len(data) > MaxBytes {
		root.Failf("the JSON is longer than %d MiB", MaxBytes>>20)
		return nil, root.Err()
	}
	p.doc.text = strings.TrimPrefix(string(data), "\uFEFF")
	if p.value(root, 1); p.skipSpace() {
		p.expected(root, "the end of the JSON")
	}
	if err := root.Err(); err != nil {
		return nil, err
	}
	return root, nil
}

type parser struct {
	doc *document
	at  int
}

// skipSpace reports whether there is more to read.
func (p *parser) skipSpace() bool {
	for p.at < len(p.doc.text) && strings.IndexByte(" \t\r\n", p.doc.text[p.at]) >= 0 {
		p.at++
	}
	return p.at < len(p.doc.text) && p.doc.err == nil
}

func (p *parser) take(c byte) bool {
	found := p.skipSpace() && p.doc.text[p.at] == c
	if found {
		p.at++
	}
	return found
}

func (p *parser) expected(in *Value, what string) {
	if p.at == len(p.doc.text) {
		in.failAt(p.at, "expected %s, but the text ends", what)
		return
	}
	found, _ := utf8.DecodeRuneInString(p.doc.text[p.at:])
	in.failAt(p.at, "expected %s, but found %q", what, found)
}

func (p *parser) value(v *Value, depth int) {
	p.skipSpace()
	v.offset = p.at
	switch {
	case depth > MaxDepth:
		(&Value{doc: p.doc}).failAt(p.at, "the JSON is nested more than %d deep", MaxDepth)
	case p.take('{'):
		v.kind = Object
		p.object(v, depth)
	case p.take('['):
		v.kind = Array
		p.array(v, depth)
	case p.take('"'):
		v.kind, v.text = String, p.restOfString(v)
	default:
		p.word(v)
	}
}

func (p *parser) object(v *Value, depth int) {
	seen := map[string]bool{}
	p.sequence(v, '}', func() {
		if !p.take('"') {
			p.expected(v, "a property name in double quotes")
			return
		}
		start := p.at - 1
		member := &Value{doc: p.doc, parent: v, nameOffset: start, name: p.restOfString(v)}
		if seen[member.name] {
			v.failAt(start, "property %.80q appears twice", member.name)
		}
		if seen[member.name] = true; !p.take(':') {
			p.expected(member, "':'")
			return
		}
		v.children = append(v.children, member)
		p.value(member, depth+1)
	})
}

func (p *parser) array(v *Value, depth int) {
	p.sequence(v, ']', func() {
		item := &Value{doc: p.doc, parent: v}
		v.children = append(v.children, item)
		p.value(item, depth+1)
	})
}

func (p *parser) sequence(v *Value, end byte, element func()) {
	for p.doc.err == nil && !p.take(end) {
		if element(); p.take(end) {
			return
		}
		if !p.take(',') {
			p.expected(v, "',' or '"+string(end)+"'")
		}
	}
}

// restOfString reads a string whose opening quote has been taken.
func (p *parser) restOfString(in *Value) string {
	start, text := p.at-1, p.doc.text
	for ; p.at < len(text) && text[p.at] != '"' && text[p.at] != '\n'; p.at++ {
		if text[p.at] == '\\' {
			p.at++
		}
	}
	if p.at = min(p.at, len(text)); p.at == len(text) || text[p.at] == '\n' {
		in.failAt(start, "this string is not closed on its line")
		return ""
	}
	p.at++
	unquoted, err := jsontext.AppendUnquote(nil, text[start:p.at])
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		in.failAt(start, "%v", syntax.Err)
	}
	return string(unquoted)
}

func (p *parser) word(v *Value) {
	rest := p.doc.text[p.at:]
	if end := strings.IndexAny(rest, " \t\r\n,:[]{}\""); end >= 0 {
		rest = rest[:end]
	}
	switch {
	case rest == "":
		p.expected(v, "a value")
	case rest == "null":
		v.kind = Null
	case rest == "true" || rest == "false":
		v.kind = Bool
	case jsontext.Value(rest).Kind() == '0' && jsontext.Value(rest).IsValid():
		v.kind = Number
	default:
		v.Failf("%.40q is not a JSON value", rest)
	}
	v.text = rest
	p.at += len(rest)
}
