package console

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	keyHeader = "Errand-Key"
	// contentPolicy allows the console's own files and nothing else. With trusted
	// types and no policy for them, a browser refuses to parse any string as markup.
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

// guard is the middleware that lets through only the requests of a browser that has signed in.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w)
		refusal := r.Context().Value(peerKey{}).(func() string)
		switch {
		case !isLoopbackName(r.Host):
			http.Error(w, "The console answers only to a loopback address.", http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "The console answers only to its own page.", http.StatusForbidden)
		case refusal() != "":
			http.Error(w, "The console does not answer "+refusal()+".", http.StatusForbidden)
		case r.Method == http.MethodGet && r.URL.Path == "/" && r.URL.Query().Has("token"):
			s.signIn(w, r)
		case !s.signedIn(r):
			askToSignIn(w, r, "You are not signed in.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func setSecurityHeaders(w http.ResponseWriter) {
	h := w.Header()
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Cache-Control", "no-store")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	setWriteDeadline(w)
}

// setWriteDeadline sets the deadline of the next write. The server's own WriteTimeout would cut off the live feed.
func setWriteDeadline(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout)) // if it fails, so does the write
}

// isLoopbackName refuses the names that someone else's DNS could point here. The
// port may be any, since SSH may forward another.
func isLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// isForeign reports whether another page made the request, be it on another port
// of this address. Such a page may only link here.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin != "" || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return origin != "http://"+r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "same-site" || site == "cross-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

type peerKey struct{}

// withPeer notes, for a connection's requests, why the process that made it is refused, if it is.
func (s *Server) withPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() string {
		return peerRefusal(s.host.StateDir(), addrPort(conn.RemoteAddr()), addrPort(conn.LocalAddr()))
	}))
}

// cookieName keeps the consoles on several ports from signing each other out.
func (s *Server) cookieName() string { return fmt.Sprintf("errand_%d", s.address.Port()) }

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	// A browser drops a refused prefetch, and asks again when the link is clicked.
	if r.Header.Get("Sec-Purpose") != "" {
		http.Error(w, "A sign-in link works once, so it cannot be fetched ahead.", http.StatusServiceUnavailable)
		return
	}
	p, ok := s.auth.redeem(r.URL.Query().Get("token"))
	if !ok {
		askToSignIn(w, r, "This sign-in link has been used or has expired.")
		return
	}
	http.SetCookie(w, &http.Cookie{Name: s.cookieName(), Value: p.cookie, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
	// A fragment reaches the page's script and no server.
	page := "/#key=" + p.key
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		// A redirect would still count as the other site's request, and come without
		// the cookie. A refresh is the console's own.
		w.Header().Set("Refresh", "0; url="+page)
		writePage(w, http.StatusOK, "<h1>Signing in…</h1>")
		return
	}
	w.Header().Set("Location", page)
	w.WriteHeader(http.StatusSeeOther)
}

func (s *Server) signedIn(r *http.Request) bool {
	// A page on another port can set more cookies of this name.
	for _, c := range r.CookiesNamed(s.cookieName()) {
		cookie, key := s.auth.check(credentials{cookie: c.Value, key: r.Header.Get(keyHeader)})
		if key || cookie && !strings.HasPrefix(r.URL.Path, "/api/") {
			return true
		}
	}
	return false
}
