package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const jsonType = "application/json"

// checkSource keeps out web pages, which can make a browser on this machine send requests, either
// openly or under a name of their own that they point here.
func (h *Handler) checkSource(r *http.Request) *failure {
	if peer, _ := netip.ParseAddrPort(r.RemoteAddr); !h.authenticates && !peer.Addr().IsLoopback() {
		return refuse(http.StatusForbidden, "a server without a token answers only its own machine")
	}
	if host := (&url.URL{Host: r.Host}).Hostname(); !h.isOwn(host) {
		return refuse(http.StatusForbidden, "%.80q is not among the server's host names", host)
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return refuse(http.StatusForbidden, "requests from pages of another origin are refused")
		}
	}
	return nil
}

func (h *Handler) isOwn(host string) bool {
	// Nobody can point an address elsewhere, and behind a forwarded port the server cannot know its own.
	if address, err := netip.ParseAddr(host); err == nil && (h.authenticates || address.IsLoopback()) {
		return true
	}
	named := func(name string) bool { return strings.EqualFold(name, host) }
	return named("localhost") || slices.ContainsFunc(h.options.Hosts, named)
}

func (h *Handler) hasToken(r *http.Request) bool {
	if h.options.Token == "" {
		return true
	}
	_, given, _ := r.BasicAuth() // all that most of Druid's clients can send
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = token
	}
	// Digests are of one length, so the time taken does not give away the token's.
	have, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(h.options.Token))
	return subtle.ConstantTimeCompare(have[:], want[:]) == 1
}

func isJSON(r *http.Request) bool {
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return media == jsonType
}
