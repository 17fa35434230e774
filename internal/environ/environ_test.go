//go:build unix

package environ

import (
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

func TestLaterLayersWin(t *testing.T) {
	env := Build(sdk.Environment{
		Host: []string{
			"BOTH=host", "TWICE=1", "TWICE=2", "EQUALS=a=b", "junk", "PAGER=less", "FORCE_COLOR=1", "AWS_KEY=k", "GH_TOKEN=t", "ENV=/rc",
			"BASH_ENV=/rc", "BASH_FUNC_ls%%=() { :; }", "SHELLOPTS=noexec", "PLUGIN_MIN_PORT=1", "PLUGIN_OF_MINE=1", "PWD=/x",
		},
		Unset: []string{"AWS_*", "*_TOKEN", "NO_COLOR"},
		Set:   map[string]string{"AWS_REGION": "r", "EDITOR": "ed", "ENV": "test", "BASH_ENV": "/rc"},
	}, []string{"BOTH=login", "LOGIN=1", "NPM_TOKEN=t", "CDPATH=/"})

	for _, want := range strings.Fields("BOTH=host LOGIN=1 TWICE=2 EQUALS=a=b PAGER=cat GIT_TERMINAL_PROMPT=0 AWS_REGION=r EDITOR=ed ENV=test PLUGIN_OF_MINE=1") {
		if !slices.Contains(env, want) {
			t.Errorf("%s is missing from %q", want, env)
		}
	}
	for _, name := range strings.Fields("junk CI FORCE_COLOR NO_COLOR AWS_KEY AWS_PAGER GH_TOKEN NPM_TOKEN BASH_ENV BASH_FUNC SHELLOPTS CDPATH PLUGIN_MIN_PORT PWD") {
		if slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name) }) {
			t.Errorf("%s is in %q", name, env)
		}
	}
}

func TestPath(t *testing.T) {
	for _, c := range []struct {
		host, login, want string
		config            sdk.Environment
	}{
		{host: "/venv:/usr/bin:/bin", login: "/nvm:/brew:/usr/bin:/mid:/bin:/games", want: "/venv:/nvm:/brew:/usr/bin:/mid:/bin:/games"},
		{host: "/a:/b", login: "/x:/b:/y:/a", want: "/y:/a:/x:/b"},
		{host: "/a/", login: "/x:/x:.::/a:/x", want: "/x:/a/"},
		{host: "/a", login: "/x", want: "/a:/x"},
		{host: ":/a::.:", want: "/a:."},
		{login: "/x", want: "/x"},
		{want: defaultPath},
		{host: "/a", want: "/z:/b:/a", config: sdk.Environment{BinDirs: []string{"/z", "/co:lon", "relative", "/b"}}},
		{host: "/a", login: "/x", want: "/z:/set", config: sdk.Environment{BinDirs: []string{"/z"}, Set: map[string]string{"PATH": "/set"}}},
		{host: "/a", want: "/z:" + defaultPath, config: sdk.Environment{BinDirs: []string{"/z"}, Unset: []string{"*"}}},
	} {
		c.config.Host = []string{"PATH=" + c.host}
		if got := Get(Build(c.config, []string{"PATH=" + c.login}), "PATH"); got != c.want {
			t.Errorf("host %q and login %q: got %q, want %q", c.host, c.login, got, c.want)
		}
	}
}
