package executor

import (
	"net"
	"slices"
	"strings"

	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/sdk"
)

// EnvIn returns the environment of a call's command in a sandbox, as far as that
// is known before it runs. Box is nil for none, also if the call has one and the
// command leaves it.
func (s *Setup) EnvIn(call *sdk.Call, box *sdk.Sandbox) []string {
	env, execution := s.Env, call.Execution
	if len(execution.Set)+len(execution.Unset)+len(execution.Direnv) > 0 {
		config := environ.WithProject(call.Config.Environment, execution.Set, execution.Unset)
		env = environ.Build(config, s.FromLogin)
		// An .envrc that ran in the sandbox may have sourced what a command wrote there.
		if box != nil || execution.Sandbox == nil {
			env = environ.WithDirenv(env, config, execution.Direnv)
		}
	}
	if box == nil || box.TempDir == "" {
		return env
	}
	return WithVariables(env, []string{"TMPDIR=" + box.TempDir})
}

// sandboxVariables point programs at the proxy, if there is one, and adapt those
// that would otherwise fail or hang in the sandbox.
func sandboxVariables(env []string, rules *sandbox.Rules, proxy string) (added []string) {
	// Java reads neither TMPDIR nor the proxy's variables.
	var java []string
	if rules.TempDir != "" && !slices.Contains(rules.Writable, "/tmp") {
		java = append(java, `-Djava.io.tmpdir="`+rules.TempDir+`"`)
	}
	if host, port, err := net.SplitHostPort(proxy); err == nil {
		const direct = "localhost,127.0.0.1,::1,0.0.0.0"
		url := "http://" + proxy
		added = append(added,
			"HTTP_PROXY="+url, "http_proxy="+url, "HTTPS_PROXY="+url, "https_proxy="+url, "ALL_PROXY="+url, "all_proxy="+url,
			"NO_PROXY="+direct, "no_proxy="+direct, "NODE_USE_ENV_PROXY=1")
		java = append(java, "-Dhttp.proxyHost="+host, "-Dhttp.proxyPort="+port, "-Dhttps.proxyHost="+host, "-Dhttps.proxyPort="+port)
	}
	if java != nil {
		options := environ.Get(env, "JAVA_TOOL_OPTIONS") + " " + strings.Join(java, " ")
		added = append(added, "JAVA_TOOL_OPTIONS="+strings.TrimSpace(options))
	}
	if !rules.IPSockets {
		// npm would retry in silence for more than a minute.
		added = append(added, "npm_config_fetch_retries=0")
	}
	return added
}

// WithVariables returns a copy of env in which the added NAME=VALUE entries
// replace those of the same names.
func WithVariables(env, added []string) []string {
	replaced := make(map[string]bool, len(added))
	for _, entry := range added {
		name, _, _ := strings.Cut(entry, "=")
		replaced[name] = true
	}
	merged := make([]string, 0, len(env)+len(added))
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if !replaced[name] {
			merged = append(merged, entry)
		}
	}
	return append(merged, added...)
}
