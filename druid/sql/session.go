// Package sql answers Druid's SQL. Each statement is lowered to a [query.Query], which the store
// runs, or which feeds a transaction.
//
// A [Session] prepares a [Statement], whose rows stream. For database/sql, import the sqldriver
// package below this one. A [Scope] lowers a lone expression.
package sql

import (
	"context"
	"iter"
	"maps"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
)

// MaxBytes is the length of the longest text.
const MaxBytes = syntax.MaxBytes

// Session says what statements read and what they may do. With only a Store it can neither write nor open a file.
type Session struct {
	// Store is a store, a snapshot or one tenant's view.
	Store ogham.Querier
	// Context holds context keys, such as sqlTimeZone, as strings, numbers or booleans. SET overrides them.
	Context map[string]any
	// AllowWrites admits INSERT and REPLACE. Store must then be an *ogham.Store.
	AllowWrites bool
	// AllowExtern admits EXTERN, which reads any file that the process can.
	AllowExtern bool
}

// Timestamp is a parameter that spells a time in ISO 8601. Unless it has an offset, it is in the statement's zone.
type Timestamp string

// Prepare checks one statement. SETs may come before it, and apply to it alone, so goroutines can
// share a Session. Each question mark takes a parameter: nil, a bool, a number, a string, a
// time.Time, a Timestamp, a sketch or its bytes, or a slice for IN.
//
// A fault in the text is an *Error.
func (s *Session) Prepare(ctx context.Context, text string, parameters ...any) (*Statement, error) {
	trees, fault := syntax.Parse(text)
	if fault != nil {
		return nil, locate(text, fault)
	}
	p := s.newPlanner(ctx, text)
	for len(trees) > 0 && trees[0].Set != nil {
		p.set(trees[0].Set)
		trees = trees[1:]
	}
	switch {
	case len(trees) == 0:
		p.fail(len(text), "expected a statement: a SET applies only to the statement that follows it")
	case len(trees) > 1:
		p.fail(trees[1].At, "only one statement can run at a time, after any SETs")
	default:
		return p.statement(trees[0], parameters)
	}
	return nil, p.err
}

// Script yields the statements of a text. It prepares each when the one before has been handled, so
// one may read what another wrote. A SET changes the session's Context. An error is the last thing
// yielded, and a text that does not parse yields nothing else.
func (s *Session) Script(ctx context.Context, text string) iter.Seq2[*Statement, error] {
	return func(yield func(*Statement, error) bool) {
		trees, fault := syntax.Parse(text)
		if fault != nil {
			yield(nil, locate(text, fault))
			return
		}
		for _, tree := range trees {
			statement, err := s.step(s.newPlanner(ctx, text), tree)
			if (statement != nil || err != nil) && !yield(statement, err) || err != nil {
				return
			}
		}
	}
}

// step returns no statement for a SET.
func (s *Session) step(p *planner, tree *syntax.Statement) (*Statement, error) {
	if tree.Set == nil {
		return p.statement(tree, nil)
	}
	if p.set(tree.Set); p.err == nil {
		changed := map[string]any{}
		maps.Copy(changed, s.Context)
		changed[tree.Set.Key.Text], s.Context = tree.Set.Value.Value, changed
	}
	return nil, p.err
}

// Complete reports whether a text holds nothing, or ends with a semicolon that is outside quotes
// and comments. A shell reads lines until it does.
func Complete(text string) bool { return syntax.Complete(text) }
