package console

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// tokenLife is how long a sign-in token can be used.
const tokenLife = 2 * time.Minute

// credentials are what a browser gets for a token. Browsers send a cookie to every port
// of an address, an agent's own web server included, so the cookie opens only
// the empty page. Data and actions also take the key, which the page keeps in
// storage that belongs to this port alone, and sends as a header.
type credentials struct{ cookie, key string }

// digest stands for a secret in a map, whose lookups take no constant time.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// authenticator holds the valid sign-in tokens and credentials. They exist only in memory.
type authenticator struct {
	mu     sync.Mutex
	tokens map[digest]time.Time // when each expires
	keys   map[digest]digest    // by cookie
}

func (a *authenticator) newToken() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tokens == nil {
		a.tokens, a.keys = map[digest]time.Time{}, map[digest]digest{}
	}
	// The wall clock, unlike the monotonic one, runs while a laptop sleeps.
	token, now := rand.Text(), time.Now().Round(0)
	maps.DeleteFunc(a.tokens, func(_ digest, expiry time.Time) bool { return now.After(expiry) })
	a.tokens[digestOf(token)] = now.Add(tokenLife)
	return token
}

// redeem exchanges a token for credentials. A token works only once.
func (a *authenticator) redeem(token string) (credentials, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	expiry, issued := a.tokens[digestOf(token)]
	delete(a.tokens, digestOf(token))
	if !issued || time.Now().After(expiry) {
		return credentials{}, false
	}
	c := credentials{cookie: rand.Text(), key: rand.Text()}
	a.keys[digestOf(c.cookie)] = digestOf(c.key)
	return c, true
}

// check reports whether the cookie is valid, and whether the key is too.
func (a *authenticator) check(c credentials) (cookie, key bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	want, cookie := a.keys[digestOf(c.cookie)]
	return cookie, cookie && want == digestOf(c.key)
}
