package server

import (
	"context"

	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/sql"
)

// sqlRequest is the body of POST /druid/v2/sql.
type sqlRequest struct {
	text       string
	context    map[string]any
	parameters []any
	format     format
	header     header
}

func readSQLRequest(body []byte) (*sqlRequest, error) {
	root, err := jsondoc.Parse(body)
	if err != nil {
		return nil, err
	}
	r := &sqlRequest{
		text:    root.Get("query").Text(),
		context: map[string]any{},
		format:  formats[root.Get("resultFormat").ChoiceOr("object", "array", "objectLines", "arrayLines", "csv")],
		header:  header{root.Get("header").BoolOr(false), root.Get("typesHeader").BoolOr(false), root.Get("sqlTypesHeader").BoolOr(false)},
	}
	if !r.header.names && (r.header.types || r.header.sqlTypes) {
		root.Get("header").Failf("must be true for typesHeader or sqlTypesHeader")
	}
	for _, key := range root.Get("context").Members() {
		r.context[key.Name()] = key.Scalar()
	}
	for _, item := range root.Get("parameters").Items() {
		r.parameters = append(r.parameters, parameter(item))
	}
	return r, root.Finish()
}

func sqlQuery(ctx context.Context, call *Call) error {
	r, err := readSQLRequest(call.Body)
	if err != nil {
		return err
	}
	session := sql.Session{Store: call.Store, Context: r.context}
	statement, err := session.Prepare(ctx, r.text, r.parameters...)
	if err != nil {
		return err
	}
	call.Header().Set("Content-Type", r.format.contentType)
	call.Header().Set("X-Druid-SQL-Query-Id", call.Header().Get("X-Druid-Query-Id"))
	if r.header.names {
		call.Header().Set("X-Druid-SQL-Header-Included", "yes")
	}
	return r.format.write(ctx, call, statement, r.header)
}
