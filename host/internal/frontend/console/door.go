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

// pass is what a browser gets for a token. Browsers send a cookie to every port
// of an address, an agent's own web server included, so the cookie opens only
// the empty page. Data and actions also take the key, which the page keeps in
// storage that belongs to this port alone, and sends as a header.
type pass struct{ cookie, key string }

// digest stands for a secret in a map, whose lookups take no constant time.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// door knows the tokens and passes that are good. They exist only in memory.
type door struct {
	mu     sync.Mutex
	tokens map[digest]time.Time // when each expires
	keys   map[digest]digest    // by cookie
}

func (d *door) newToken() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tokens == nil {
		d.tokens, d.keys = map[digest]time.Time{}, map[digest]digest{}
	}
	// The wall clock, unlike the monotonic one, runs while a laptop sleeps.
	token, now := rand.Text(), time.Now().Round(0)
	maps.DeleteFunc(d.tokens, func(_ digest, expiry time.Time) bool { return now.After(expiry) })
	d.tokens[digestOf(token)] = now.Add(tokenLife)
	return token
}

// trade uses a token up.
func (d *door) trade(token string) (pass, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	expiry, issued := d.tokens[digestOf(token)]
	delete(d.tokens, digestOf(token))
	if !issued || time.Now().After(expiry) {
		return pass{}, false
	}
	p := pass{cookie: rand.Text(), key: rand.Text()}
	d.keys[digestOf(p.cookie)] = digestOf(p.key)
	return p, true
}

// check reports whether the cookie is good, and whether the key is too.
func (d *door) check(p pass) (cookie, key bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	want, cookie := d.keys[digestOf(p.cookie)]
	return cookie, cookie && want == digestOf(p.key)
}
