package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"
)

const (
	maxHeaderBytes = 32 << 10
	idleTimeout    = time.Minute
)

// ErrNeedsToken means that a handler which serves only this machine was asked to listen beyond it.
var ErrNeedsToken = errors.New("an address other than loopback needs a token")

// Listen opens host:port for [Handler.Serve].
func (h *Handler) Listen(ctx context.Context, address string) (net.Listener, error) {
	if err := h.checkAddress(address); err != nil {
		return nil, err
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

func (h *Handler) checkAddress(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	if ip, _ := netip.ParseAddr(host); !h.authenticates && host != "localhost" && !ip.IsLoopback() {
		return fmt.Errorf("%s: %w", address, ErrNeedsToken)
	}
	return nil
}

// Serve answers a listener's clients until ctx ends. It then closes the listener, and gives the requests
// under way a time of grace before it breaks their connections, which cancels them.
func (h *Handler) Serve(ctx context.Context, listener net.Listener, grace time.Duration) error {
	server := &http.Server{
		Handler: h, ReadHeaderTimeout: h.options.ClientTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		DisableGeneralOptionsHandler: true, // which would read a body with no deadline
		ErrorLog:                     slog.NewLogLogger(h.options.Logger.Handler(), slog.LevelError),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}
