//go:build linux

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestTheSandboxReachesTheRegistriesOfTheUsersOwnTools(t *testing.T) {
	t.Parallel()
	usersProxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host)
	}))
	defer usersProxy.Close()
	s := testkit.NewIn(t, awayFromTmp)
	s.Env = append(s.Env, "http_proxy="+usersProxy.URL, "PATH="+s.Path("bin")+":"+os.Getenv("PATH"))
	s.Put(s.Home+"/.config/go/env", "GOPROXY=http://user:word@modules.example:8080/go,direct\nGOSUMDB=off\n")
	s.Put(s.Home+"/.npmrc", "@team:registry=http://team.example/\n")
	// The workspace names a registry, and offers a program to ask.
	s.Put(".npmrc", "registry=http://project.example/\n")
	s.Put("bin/go", "#!/bin/sh\necho http://project.example/\n")
	s.Put("fetch", "#!/bin/sh\ncurl -sf -m 30 \"http://$1/\"\n")
	s.Put("settings", "#!/bin/sh\ncat ~/.npmrc\n")
	useSandboxedStarter(t, s)

	host := s.MCP("--workspace", s.Work)
	for name, want := range map[string]string{"modules.example:8080": "modules.example:8080", "team.example": "team.example", "project.example": ""} {
		if result := host.Exec("./fetch " + name); result.Str("stdout") != want {
			t.Errorf("%s: want %q, got %s", name, want, result.Text())
		}
	}
	if result := host.Exec("./settings"); !strings.Contains(result.Str("stdout"), "team.example") {
		t.Errorf("npm could not read its mirror's name: %s", result.Text())
	}

	s.Put(s.Home+"/.npmrc", "//team.example/:_authToken=made-up\n")
	if result := s.MCP("--workspace", s.Work).Exec("./settings"); strings.Contains(result.Text(), "made-up") {
		t.Errorf("a token was read: %s", result.Text())
	}
}
