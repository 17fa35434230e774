//go:build soak && linux

package soak

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"

	"github.com/errand/errand/internal/testkit"
)

// Neither name is ever resolved: the soak's server is also the user's own proxy.
const (
	allowedHost = "allowed.example"
	blockedHost = "blocked.example"
)

// fetchScript sends one request to a port of the loopback, and prints the answer.
const fetchScript = `#!/bin/bash
exec 3<>"/dev/tcp/127.0.0.1/$1" || exit
printf '%s HTTP/1.0\r\n\r\n' "$2" >&3
[[ $2 != CONNECT* ]] || printf '%s\n' "$3" >&3
exec cat <&3
`

// startServer serves what sandboxed commands ask for, and returns its port.
func (s *soak) startServer() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Host, blockedHost) {
			s.t.Errorf("%s %s got through the proxy", r.Method, r.URL)
		}
		if r.Method != http.MethodConnect {
			fmt.Fprintln(w, "served", r.URL.Path[1:])
			return
		}
		conn, tunnel, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		line, _ := tunnel.ReadString('\n') // the command may have been killed
		fmt.Fprint(conn, "served ", line)
	}))
	s.t.Cleanup(server.Close)
	return server.URL[strings.LastIndexByte(server.URL, ':')+1:]
}

// fetch reaches the soak's server in each of the ways out of a sandbox, and
// tries a host that no rule allows.
func (t *task) fetch() {
	const viaProxy = `./fetch "${HTTP_PROXY##*:}" `
	ways := []struct{ command, field, host string }{
		{viaProxy + fmt.Sprintf("'GET http://%s/%s'", allowedHost, t.token), "reached_hosts", allowedHost},
		{viaProxy + fmt.Sprintf("'CONNECT %s:443' %s", allowedHost, t.token), "reached_hosts", allowedHost},
		{fmt.Sprintf("./fetch %s 'GET /%s'", t.port, t.token), "reached_hosts", "localhost:" + t.port},
		{viaProxy + fmt.Sprintf("'GET http://%s/%s'", blockedHost, t.token), "blocked_hosts", blockedHost},
	}
	way := ways[t.dice.IntN(len(ways))]
	r := t.exec(way.command)
	served := strings.HasSuffix(r.Str("stdout"), "served "+t.token+"\n")
	if !r.ok() || t.host.role != sheltered && !served {
		return // a fault may have cut the connection
	}
	t.expect(r, served == (way.host != blockedHost), "the server's answer, unless the host is blocked")
	t.expect(r, strings.Contains(fmt.Sprint(r.Fields[way.field]), way.host), way.host+" in "+way.field)
	t.tally.add(audited, way.field, 1)
}

// serveArgument makes the test's binary the server that a sandboxed terminal runs.
const serveArgument = "serve-in-sandbox"

func serveInSandbox() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		fmt.Printf("at http://%s/\n", listener.Addr())
		err = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "published") }))
	}
	fmt.Println(err)
	os.Exit(1)
}

var serverURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`)

// publishPort starts a server in the sandbox and opens it from outside. The
// audit checks that its port is closed again.
func (t *task) publishPort() {
	self, _ := os.Executable() // Linux always knows
	started := t.call("terminal_start", t.command(fmt.Sprintf("'%s' %s", self, serveArgument)), "too_large")
	if !started.ok() {
		return
	}
	id := started.Str("terminal_id")
	defer t.call("terminal_stop", testkit.Input{"terminal_id": id}, "not_found")
	output := started.Str("output")
	if !serverURL.MatchString(output) {
		input := testkit.Input{"terminal_id": id, "until": `/\s`, "wait_seconds": callTimeout.Seconds() / 2}
		output += t.call("terminal_read", input, "not_found").Str("output")
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: callTimeout}
	response, err := client.Get(serverURL.FindString(output))
	if err != nil {
		return // a fault has ended the server
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) == "published" {
		t.tally.add(audited, "ports opened", 1)
	}
}
