package confine

import (
	"context"
	"net"
	"net/netip"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/environ"
)

const (
	queryTimeout = 15 * time.Second
	// maxQueryTries keeps a tool that always hangs from delaying every refusal.
	maxQueryTries = 3
)

// registries holds what the user's tools have said of their registries. Each is
// asked when a connection first needs its answer, and again if it gave none in time.
type registries struct {
	mu sync.Mutex
	// answers give the hosts of each query, and wait if it is still running.
	answers map[string]func() []pattern.Host
	// tries counts the runs of each query.
	tries map[string]int
	// reached are the registries that commands have asked for.
	reached []pattern.Endpoint
}

// IsRegistry implements [policy.Registries].
func (b *Boundary) IsRegistry(queries, variables []string, host string, port int) bool {
	if !b.connectsByPolicy() {
		return false
	}
	found := make(chan bool, len(queries))
	for _, query := range queries {
		answer := b.registries.answerTo(query, func() (string, bool) {
			return runQuery(query, b.queryEnv(variables), queryTimeout)
		})
		go func() {
			found <- slices.ContainsFunc(answer(), func(h pattern.Host) bool { return h.Match(host, port) })
		}()
	}
	for range queries {
		if <-found {
			b.registries.noteReached(pattern.Endpoint{Host: host, Port: port})
			return true
		}
	}
	return false
}

func (r *registries) noteReached(endpoint pattern.Endpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.reached, endpoint) {
		r.reached = append(r.reached, endpoint)
	}
}

// IsRegistryAddress implements [policy.Registries]. It lets a mirror on a private network work.
func (b *Boundary) IsRegistryAddress(addr netip.Addr, port int) bool {
	b.registries.mu.Lock()
	reached := slices.Clone(b.registries.reached)
	b.registries.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	return slices.ContainsFunc(reached, func(registry pattern.Endpoint) bool {
		if registry.Port != port {
			return false
		}
		addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", registry.Host) // a name that fails has none
		return slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.Unmap() == addr.Unmap() })
	})
}

// answerTo returns a function that waits for the hosts of a query.
func (r *registries) answerTo(query string, run func() (output string, finished bool)) func() []pattern.Host {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil {
		r.answers, r.tries = map[string]func() []pattern.Host{}, map[string]int{}
	}
	if r.answers[query] == nil {
		r.tries[query]++
		r.answers[query] = sync.OnceValue(func() []pattern.Host {
			output, finished := run()
			if !finished {
				r.allowRetry(query)
			}
			return hostsIn(output)
		})
	}
	return r.answers[query]
}

func (r *registries) allowRetry(query string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tries[query] < maxQueryTries {
		delete(r.answers, query)
	}
}

// runQuery runs a script outside the sandbox and away from any project, whose
// settings the tool would otherwise obey.
func runQuery(query string, env []string, timeout time.Duration) (output string, finished bool) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", query)
	cmd.Dir = "/"
	cmd.Env = env
	cmd.WaitDelay = time.Second
	printed, _ := cmd.Output() // a tool that is not installed names no registry
	return string(printed), ctx.Err() == nil && cmd.ProcessState != nil
}

// queryEnv is the commands' environment, without whatever leads a tool to code or
// settings that a sandboxed command could have written.
func (b *Boundary) queryEnv(variables []string) []string {
	writable := b.writableRoots()
	env := b.commandEnv(variables)
	path := slices.DeleteFunc(filepath.SplitList(environ.Get(env, "PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || withinAny(resolve(dir), writable)
	})
	env = slices.DeleteFunc(env, func(variable string) bool { return mentionsAny(variable, writable) })
	// Go, Corepack and rustup could fetch a version of the tool, or run one from a writable cache.
	// Node keeps compiled code in /tmp.
	return append(env, "PATH="+strings.Join(path, ":"), "HOME="+b.caller.Home,
		"GOTOOLCHAIN=local", "COREPACK_HOME=/dev/null", "COREPACK_ENABLE_NETWORK=0", "RUSTUP_AUTO_INSTALL=0",
		"NODE_DISABLE_COMPILE_CACHE=1")
}

// mentionsAny reports whether a variable holds a path in one of the folders, as
// it is written or by way of a link.
func mentionsAny(variable string, folders []string) bool {
	if slices.ContainsFunc(folders, func(folder string) bool {
		return strings.Contains(variable, "="+folder+"/") || strings.Contains(variable, ":"+folder+"/")
	}) {
		return true
	}
	words := strings.FieldsFunc(variable, func(r rune) bool { return strings.ContainsRune(`=: "'`, r) })
	return slices.ContainsFunc(words, func(word string) bool { return filepath.IsAbs(word) && withinAny(resolve(word), folders) })
}

// urlHost captures the host and port of a URL, past any user and password.
var urlHost = regexp.MustCompile(`https?://(?:[^\s/,|'"]*@)?([^\s/,|'"\\]+)`)

// hostsIn returns the hosts of the URLs in a text.
func hostsIn(text string) []pattern.Host {
	var hosts []pattern.Host
	for _, match := range urlHost.FindAllStringSubmatch(text, -1) {
		if host, err := pattern.ParseHost(match[1]); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
