package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis/routes"
	"github.com/ogham/ogham/druid/server"
)

type serveCommand struct {
	storeArg
	Listen     string        `default:"127.0.0.1:8888" placeholder:"HOST:PORT" help:"Where to listen (${default}). Any address but loopback needs a token. Port 0 takes a free one."`
	TokenFile  string        `placeholder:"FILE" help:"A file that holds the token to require. Otherwise it is OGHAM_TOKEN, if that is set."`
	Host       []string      `placeholder:"NAME" help:"A DNS name by which clients reach the server, besides localhost."`
	TLSCert    string        `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate."`
	TLSKey     string        `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's key."`
	Timeout    time.Duration `default:"1m" help:"The longest that a request may take."`
	MaxQueries uint16        `default:"4" help:"How many queries run at once."`
}

const (
	tokenVariable = "OGHAM_TOKEN"
	minTokenBytes = 16
	maxTokenBytes = 4096
	shutdownGrace = 10 * time.Second
)

func (serveCommand) Help() string {
	return `Druid's clients can query it. It never writes, and sees each commit that another process makes.

Examples:

	segtool serve data
	curl --json '{"query": "SELECT COUNT(*) FROM views"}' localhost:8888/druid/v2/sql
	segtool serve data --listen :8888 --token-file token.txt --host stats.example.com`
}

func (cmd *serveCommand) Validate() error {
	if cmd.Timeout <= 0 || cmd.MaxQueries == 0 {
		return errors.New("--timeout and --max-queries must be more than 0")
	}
	return nil
}

func (cmd *serveCommand) Run(c *console) error {
	token, err := cmd.token(c)
	if err != nil {
		return err
	}
	return cmd.read(func(store *ogham.Store) error {
		return cmd.serve(c, server.New(store, server.Options{
			Token: token, Hosts: cmd.Host, Timeout: cmd.Timeout, MaxQueries: int(cmd.MaxQueries),
			Routes: routes.All(), Logger: slog.New(slog.NewTextHandler(c.errs, nil)),
		}))
	})
}

// token is never an argument, which any user of the machine could read. One that is given but empty is
// refused, so that a secret which failed to load does not open the server.
func (cmd *serveCommand) token(c *console) (string, error) {
	source := tokenVariable
	token, given := os.LookupEnv(tokenVariable)
	if cmd.TokenFile != "" {
		name, text, err := c.readDocument(cmd.TokenFile, maxTokenBytes)
		if err != nil {
			return "", err
		}
		source, token, given = name, string(text), true
	}
	tooLong := len(token) > maxTokenBytes
	token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff"))
	if given && (tooLong || len(token) < minTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fmt.Errorf("%s: a token is %d to %d characters of ASCII, with no spaces", source, minTokenBytes, maxTokenBytes)
	}
	return token, nil
}

func (cmd *serveCommand) serve(c *console, handler *server.Handler) error {
	listener, err := handler.Listen(c.ctx, cmd.Listen)
	if errors.Is(err, server.ErrNeedsToken) {
		return fmt.Errorf("%w: give --token-file, or set %s", err, tokenVariable)
	}
	if err != nil {
		return err
	}
	scheme := "http"
	if cmd.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(cmd.TLSCert, cmd.TLSKey)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		scheme, listener = "https", tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	c.printf("Serving at %s://%s", scheme, listener.Addr())
	return handler.Serve(c.ctx, listener, shutdownGrace)
}
