package console

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/errand/errand/internal/testkit"
)

func TestOnlyLoopbackAddressesAreTaken(t *testing.T) {
	for given, want := range map[string]string{
		"": "127.0.0.1:0", "localhost": "127.0.0.1:0", "localhost:7070": "127.0.0.1:7070", "127.0.0.2": "127.0.0.2:0",
		"::1": "[::1]:0", "[::1]": "[::1]:0", "[::1]:7070": "[::1]:7070",
		":7070": "", "0.0.0.0:7070": "", "[::]:7070": "", "192.0.2.1:7070": "", "example.com:7070": "", "127.0.0.1:http": "", "7070": "",
	} {
		got, err := loopback(given)
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("loopback(%q) = %v, %v; want %q", given, got, err, want)
		}
	}
}

func TestATokenIsTradedOnceForACookie(t *testing.T) {
	f := start(t, testkit.Setup{})
	link := f.link()
	first := f.send(http.MethodGet, link, "", nil)
	cookie, err := http.ParseSetCookie(first.header.Get("Set-Cookie"))
	must(t, err)
	if first.status != http.StatusSeeOther || !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.MaxAge != 0 {
		t.Errorf("signing in gave %+v", first)
	}
	for _, link := range []string{link, "/?token=", "/?token=" + cookie.Value} {
		if again := f.send(http.MethodGet, link, "", nil); again.status != http.StatusUnauthorized || again.header.Get("Set-Cookie") != "" {
			t.Errorf("%s gave %+v", link, again)
		}
	}

	f.get("/api/calls", new(callPage))
	secrets := []string{strings.TrimPrefix(link, "/?token="), cookie.Value, f.header.Get(keyHeader)}
	must(t, filepath.WalkDir(f.Root, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		for _, secret := range secrets {
			if strings.Contains(string(content), secret) {
				t.Errorf("%s holds a secret", path)
			}
		}
		return err
	}))
}

func TestALinkThatIsFetchedAheadIsNotUsedUp(t *testing.T) {
	f := start(t, testkit.Setup{})
	link := f.link()
	if ahead := f.send(http.MethodGet, link, "", http.Header{"Sec-Purpose": {"prefetch"}}); ahead.status != http.StatusServiceUnavailable {
		t.Errorf("the prefetch gave %+v", ahead)
	}
	if clicked := f.send(http.MethodGet, link, "", nil); clicked.status != http.StatusSeeOther {
		t.Errorf("the click gave %+v", clicked)
	}
}

func TestATokenExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d authenticator
		early, late := d.newToken(), d.newToken()
		time.Sleep(tokenLife - time.Second)
		if _, ok := d.redeem(early); !ok {
			t.Error("a token was refused within its life")
		}
		time.Sleep(2 * time.Second)
		if _, ok := d.redeem(late); ok {
			t.Error("an expired token was taken")
		}
	})
}

func TestWhoIsLetIn(t *testing.T) {
	f := start(t, testkit.Setup{})
	before := f.Get(f.Config)
	change := `{"values": {"execution.enabled": "false"}, "version": "` + f.version() + `"}`
	fromAnotherPort := f.with("Origin", "")
	fromAnotherPort.Set("Sec-Fetch-Site", "same-site")
	const ok, unknown, refused = http.StatusOK, http.StatusUnauthorized, http.StatusForbidden
	for _, c := range []struct {
		name              string
		header            http.Header
		page, read, write int
	}{
		{"no cookie", f.with("Cookie", ""), unknown, unknown, unknown},
		{"a wrong cookie", f.with("Cookie", f.server.cookieName()+"=guess"), unknown, unknown, unknown},
		{"the cookie alone, as a server on another port gets it", f.with(keyHeader, ""), ok, unknown, unknown},
		{"a wrong key", f.with(keyHeader, "guess"), ok, unknown, unknown},
		{"another host's name", f.with("Host", "example.com"), refused, refused, refused},
		{"a name that only starts like loopback", f.with("Host", "127.0.0.1.example.com"), refused, refused, refused},
		{"another origin", f.with("Origin", "http://example.com"), refused, refused, refused},
		{"another port's origin", f.with("Origin", "http://127.0.0.1:3000"), refused, refused, refused},
		{"an opaque origin", f.with("Origin", "null"), refused, refused, refused},
		{"no origin", f.with("Origin", ""), ok, ok, refused},
		{"another port's subresource", fromAnotherPort, refused, refused, refused},
	} {
		for r, want := range map[*response]int{
			new(f.send(http.MethodGet, "/", "", c.header)):                  c.page,
			new(f.send(http.MethodGet, "/main.js", "", c.header)):           c.page,
			new(f.send(http.MethodGet, "/api/settings", "", c.header)):      c.read,
			new(f.send(http.MethodPost, "/api/settings", change, c.header)): c.write,
		} {
			if r.status != want {
				t.Errorf("%s: got %d %.80q, want %d", c.name, r.status, r.body, want)
			}
			policy := r.header.Get("Content-Security-Policy")
			if !strings.HasPrefix(policy, "default-src 'none';") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
				r.header.Get("Cache-Control") != "no-store" || r.header.Get("Referrer-Policy") != "no-referrer" {
				t.Errorf("%s: the header is %v", c.name, r.header)
			}
		}
	}
	for _, path := range []string{"/%61pi/settings", "//api/settings", "/x/../api/settings", "/api%2Fsettings"} {
		if r := f.send(http.MethodGet, path, "", f.with(keyHeader, "")); r.status == ok {
			t.Errorf("%s is served without the key", path)
		}
	}
	if f.Get(f.Config) != before {
		t.Error("a refused request changed the file")
	}
	crowded := f.with("Cookie", f.server.cookieName()+"=stray; "+f.header.Get("Cookie"))
	if r := f.send(http.MethodPost, "/api/settings", change, crowded); r.status != ok {
		t.Errorf("the page's own request gave %+v", r)
	}
}

func TestThePageNamesNothingOnTheNetwork(t *testing.T) {
	must(t, fs.WalkDir(web, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := web.ReadFile(path) // a folder has none
		if strings.Contains(strings.ReplaceAll(string(content), `xmlns="http://www.w3.org/2000/svg"`, ""), "://") {
			t.Errorf("%s has a URL", path)
		}
		return err
	}))
}
