// Package routes serves the analyses over HTTP, inside a server.Handler. So they have its guards and
// limits, and see only the request's own view of the store.
package routes

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/analysis/request"
	"github.com/ogham/ogham/druid/server"
)

// All returns a new map for server.Options.Routes. Each route takes a struct of package request as JSON.
func All() map[string]server.Route {
	return map[string]server.Route{
		"POST /analysis/overlap":   route(request.Overlap.Run),
		"POST /analysis/retention": route(request.Retention.Run),
		"POST /analysis/uniques":   route(request.Uniques.Run),
		"POST /analysis/abtest":    route(request.ABTest.Run),
	}
}

func route[Question, Answer any](run func(Question, context.Context, ogham.Querier) (Answer, error)) server.Route {
	return func(ctx context.Context, call *server.Call) error {
		var question Question
		if err := decode(call.Body, &question); err != nil {
			return server.Invalid(fmt.Errorf("cannot read the question: %w", err))
		}
		answer, err := run(question, ctx, call.Store)
		if _, refused := errors.AsType[*analysis.Error](err); refused || errors.Is(err, ogham.ErrNoTable) {
			return server.Invalid(err)
		} else if err != nil {
			return err
		}
		return call.WriteJSON(answer)
	}
}

// decode refuses an unknown field, since a misspelt filter would otherwise give a plausible answer.
func decode(body []byte, question any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(question); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows it")
	}
	return nil
}
