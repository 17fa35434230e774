package pattern

import (
	"net/netip"
	"strings"
	"testing"
)

func TestEndpointHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Example.COM.":          "example.com",
		"example.com:0443":      "example.com:443",
		"bücher.example":        "xn--bcher-kva.example",
		"example。com":           "example.com",
		"r3---sn_a.example":     "r3---sn_a.example",
		"127.0.0.1:5432":        "localhost:5432",
		"[::1]:5432":            "localhost:5432",
		"0.0.0.0":               "localhost",
		"[::ffff:192.0.2.1]:22": "192.0.2.1:22",
		"[2001:DB8:0::1]":       "2001:db8::1",
		"[fe80::1%eth0]:80":     "[fe80::1]:80",
	} {
		if got, err := ParseEndpoint(text); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", ".", "a..b", "a b", "a\x87", "a\nb", "*.example.com", "https://example.com", "me@example.com", "example.com:", "example.com:0",
		"example.com:65536", "example.com:+80", ":80", "127.1", "2130706433", "0x7f000001", "010.0.0.1", "１２７.０.０.１", strings.Repeat("a", 64),
	} {
		if got, err := ParseEndpoint(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestHostPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, host  string
		port           int
		allows, denies bool
	}{
		{"example.com", "example.com", 443, true, true},
		{"example.com", "example.com", 22, false, true},
		{"example.com", "www.example.com", 443, false, false},
		{"example.com:22", "example.com", 443, false, false},
		{"example.com:*", "example.com", 22, true, true},
		{"*.Example.com", "a.b.example.com", 80, true, true},
		{"*.example.com", "example.com", 80, false, false},
		{"*.example.com", "badexample.com", 80, false, false},
		{"*", "192.0.2.1", 443, true, true},
		{"127.0.0.1:5432", "localhost", 5432, true, true},
		{"localhost:5432", "127.0.0.2", 5432, false, true},
		{"localhost:5432", "db.localhost", 5432, false, true},
	} {
		h, err := ParseHost(c.pattern)
		if err != nil || h.Match(c.host, c.port) != c.allows || h.MatchWidely(c.host, c.port) != c.denies {
			t.Errorf("%+v does not hold: %v", c, err)
		}
	}
	for _, source := range []string{"*example.com", "a.*.com", "*.", "*.192.0.2.1", "192.0.2.*", "192.0.2.0/24", "{a,b}.com"} {
		if _, err := ParseHost(source); err == nil {
			t.Errorf("%q was accepted", source)
		}
	}
}

func FuzzHost(f *testing.F) {
	f.Add("*.example.com", "a.example.com:443", "A.example.com.")
	f.Add("[::1]:*", "localhost:80", "[::ffff:127.0.0.1]:80")
	f.Add("*:443", "*.bücher.example:443", "a.xn--bcher-kva.example:443")
	f.Fuzz(func(t *testing.T, wideSource, narrowSource, text string) {
		wide, wideErr := ParseHost(wideSource)
		narrow, narrowErr := ParseHost(narrowSource)
		e, err := ParseEndpoint(text)
		if err != nil {
			return
		}
		if again, err := ParseEndpoint(e.String()); err != nil || again != e {
			t.Fatalf("%q is read as %+v, and that as %+v, %v", text, e, again, err)
		}
		own, err := ParseHost(e.String())
		if exact, ok := own.Exact(); err != nil || !ok || exact != e {
			t.Fatalf("%s as a pattern is %+v, %v", e, own, err)
		}
		if wideErr != nil || narrowErr != nil {
			return
		}
		_, notAddress := netip.ParseAddr(e.Host)
		for _, port := range e.Ports() {
			allows, denies := wide.Match(e.Host, port), wide.MatchWidely(e.Host, port)
			switch {
			case allows && !denies:
				t.Fatalf("%q allows %s and does not deny it", wideSource, e)
			case allows && wide.suffix != "" && notAddress == nil:
				t.Fatalf("the domain %q matches the address %s", wideSource, e)
			case wide.Covers(narrow) && narrow.Match(e.Host, port) && !allows:
				t.Fatalf("%q is said to cover %q, but misses %s", wideSource, narrowSource, e)
			}
		}
	})
}
