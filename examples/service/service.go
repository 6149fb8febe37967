package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis/routes"
	"github.com/ogham/ogham/druid/server"
	"github.com/ogham/ogham/query"
)

// All tenants share one table. The tenant leads, so its rows lie together, and every time zone fits the rollup.
var schema = ogham.Schema{
	Partition: query.Month, Rollup: query.Minutes(15),
	Dimensions: ogham.Strings("tenant", "page", "variant"), Leading: 1,
	Metrics: []query.Expr{query.Count().As("events"), query.Theta("user").As("users"), query.Tuple("user", "amount").As("spend")},
}

type event struct {
	Time    time.Time `json:"time"`
	User    string    `json:"user"`
	Page    *string   `json:"page"`
	Variant *string   `json:"variant"`
	Amount  *float64  `json:"amount"`
}

type service struct {
	store *ogham.Store
	// tenants is keyed by digests, so that the time a look-up takes says nothing of a token.
	tenants map[[sha256.Size]byte]string
}

// newService takes the tenants as NAME=TOKEN, with spaces between.
func newService(store *ogham.Store, tenants string) (*server.Handler, error) {
	s := &service{store, map[[sha256.Size]byte]string{}}
	for pair := range strings.FieldsSeq(tenants) {
		name, token, _ := strings.Cut(pair, "=")
		digest := sha256.Sum256([]byte(token))
		if name == "" || token == "" || s.tenants[digest] != "" {
			return nil, errors.New("each tenant needs a name and a token of its own, as NAME=TOKEN")
		}
		s.tenants[digest] = name
	}
	if len(s.tenants) == 0 {
		return nil, errors.New("TENANTS names no tenant")
	}
	options := server.Options{Routes: routes.All(), Logger: slog.Default()}
	options.Routes["POST /events"] = s.record
	return server.NewPerRequest(s.view, options), nil
}

func (s *service) tenant(r *http.Request) string {
	return s.tenants[sha256.Sum256([]byte(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))]
}

// view is all that a request's queries can see. The handler refuses one that has none.
func (s *service) view(r *http.Request) ogham.Querier {
	if tenant := s.tenant(r); tenant != "" {
		return s.store.View(query.Eq("tenant", tenant))
	}
	return nil
}

// record commits a list of events, all or none. The store merges the small segments in the background.
func (s *service) record(ctx context.Context, call *server.Call) error {
	events, err := readEvents(call.Body)
	if err != nil {
		return server.Invalid(err)
	}
	tx, err := s.store.Begin("events", schema, ogham.TxOptions{})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	tenant := s.tenant(call.Request)
	for _, e := range events {
		if err := tx.Add(e.Time, ogham.Row{"tenant": tenant, "user": e.User, "page": e.Page, "variant": e.Variant, "amount": e.Amount}); err != nil {
			return err
		}
	}
	if err := tx.Commit(ctx); err != nil {
		return err
	}
	return call.WriteJSON(map[string]int{"recorded": len(events)})
}

func readEvents(body []byte) (events []event, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&events); err != nil {
		return nil, err
	}
	if decoder.More() {
		return nil, errors.New("the events must be one list")
	}
	// Each month is a file, so a tenant may not scatter events over the ages.
	earliest, latest := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), time.Now().AddDate(0, 0, 1)
	for i, e := range events {
		if e.User == "" || e.Time.Before(earliest) || e.Time.After(latest) {
			return nil, fmt.Errorf("event %d needs a user, and a time from the year 2000 to tomorrow", i+1)
		}
	}
	return events, nil
}
