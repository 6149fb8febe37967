// Package sqldriver registers the database/sql driver "ogham", which speaks Druid's SQL.
//
//	db, err := sql.Open("ogham", "data?readonly=true&sqlTimeZone=Asia/Tokyo")
//
// The name is a store's directory and then, after the last question mark, options as in a URL:
// readonly=true refuses INSERT and REPLACE, extern=true lets EXTERN read files, and any other is a
// context key. [NewConnector] serves a store that is already open, or one tenant's view.
//
// There are no transactions: each statement sees one state of the store, and commits whole or not at all.
package sqldriver

import (
	"context"
	stdsql "database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql"
)

func init() { stdsql.Register("ogham", storeDriver{}) }

type storeDriver struct{}

// Open implements driver.Driver. database/sql calls OpenConnector instead, so that connections share a store.
func (storeDriver) Open(name string) (driver.Conn, error) {
	c, err := open(name)
	if err != nil {
		return nil, err
	}
	return &conn{session: &c.session, close: c.close}, nil
}

// OpenConnector implements driver.DriverContext.
func (storeDriver) OpenConnector(name string) (driver.Connector, error) { return open(name) }

func open(name string) (*connector, error) {
	dir, options := name, url.Values{}
	var err error
	if at := strings.LastIndexByte(name, '?'); at >= 0 {
		dir = name[:at]
		if options, err = url.ParseQuery(strings.ReplaceAll(name[at+1:], "+", "%2B")); err != nil { // + starts a zone's offset
			return nil, err
		}
	}
	session, readOnly := sql.Session{Context: map[string]any{}}, false
	flags := map[string]*bool{"readonly": &readOnly, "extern": &session.AllowExtern}
	for key := range options {
		if flag := flags[key]; flag == nil {
			session.Context[key] = options.Get(key)
		} else if *flag, err = strconv.ParseBool(options.Get(key)); err != nil {
			return nil, fmt.Errorf("option %s must be true or false", key)
		}
	}
	if _, err := session.Prepare(context.Background(), "SELECT 1"); err != nil { // checks the context keys
		return nil, err
	}
	store, err := ogham.Open(dir, &ogham.Options{ReadOnly: readOnly})
	if err != nil {
		return nil, err
	}
	session.Store, session.AllowWrites = store, !readOnly
	return &connector{session, store.Close}, nil
}

// NewConnector returns a connector for sql.OpenDB. Closing the database leaves the session's store open.
func NewConnector(session sql.Session) driver.Connector { return &connector{session, closeNothing} }

func closeNothing() error { return nil }

type connector struct {
	session sql.Session
	close   func() error
}

// Connect implements driver.Connector.
func (c *connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{session: &c.session, close: closeNothing}, nil
}

// Driver implements driver.Connector.
func (*connector) Driver() driver.Driver { return storeDriver{} }

// Close is called by sql.DB.Close.
func (c *connector) Close() error { return c.close() }

// conn has no state of its own, so the pool may hand out any.
type conn struct {
	session *sql.Session
	close   func() error
}

// Prepare implements driver.Conn. A statement is checked when it runs, as its parameters shape its plan.
func (c *conn) Prepare(text string) (driver.Stmt, error) { return statement{c.session, text}, nil }

// Close implements driver.Conn.
func (c *conn) Close() error { return c.close() }

// Begin implements driver.Conn.
func (*conn) Begin() (driver.Tx, error) {
	return nil, fmt.Errorf("%w: there are no transactions, as each statement commits by itself", errors.ErrUnsupported)
}

// CheckNamedValue implements driver.NamedValueChecker, to let slices and sketches through.
func (*conn) CheckNamedValue(arg *driver.NamedValue) (err error) {
	if arg.Name != "" {
		return fmt.Errorf("parameter %q has a name, but only question marks are supported", arg.Name)
	}
	if _, ok := arg.Value.(driver.Valuer); ok {
		return driver.ErrSkip
	}
	arg.Value, err = column.Normalize(arg.Value)
	return err
}
