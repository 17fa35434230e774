//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/errand/errand/internal/testkit"
)

// goProject imports nothing, so that its server starts quickly.
var goProject = map[string]string{
	"code/go.mod":  "module example.invalid/code\n\ngo 1.22\n",
	"code/sum.go":  "package code\n\nfunc sum() int { return 1 }\n",
	"code/main.go": "package code\n\nvar Total = sum()\n",
}

// goDir holds all that Go and its server write.
func (s *soak) goDir() string { return filepath.Join(s.scratch.Root, "go") }

func (s *soak) setUpGo() {
	s.scratch.UseLanguageServers()
	for _, name := range []string{"GOCACHE", "GOPATH", "GOTMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		dir := filepath.Join(s.goDir(), name)
		s.must(os.MkdirAll(dir, 0o700))
		s.scratch.Env = append(s.scratch.Env, name+"="+dir)
	}
	s.scratch.Put(filepath.Join(s.goDir(), "XDG_CONFIG_HOME/go/telemetry/mode"), "off")
}

func (t *task) findReferences() result {
	r := t.call("code_lookup", testkit.Input{"kind": "references", "file_path": "code/sum.go", "line": 3, "symbol": "sum"})
	locations, _ := r.Fields["locations"].([]any)
	t.expect(r, len(locations) == 2 && strings.Contains(fmt.Sprint(locations), "var Total"), "the declaration and the use")
	return r
}

func (t *task) useLanguageServer() {
	if !t.findReferences().ok() {
		return
	}
	r := t.call("code_rename", testkit.Input{"file_path": "code/sum.go", "line": 3, "symbol": "sum", "new_name": "add"})
	t.expect(r, strings.Contains(r.Str("patch"), "+var Total = add()"), "a patch that renames the use")
}

// killBusyLanguageServer kills a server at some moment of its work on a call.
func (s *soak) killBusyLanguageServer() bool {
	t := s.newTask(s.victim(), s.tasks)
	pause := time.Duration(s.random.IntN(300)) * time.Millisecond
	s.round.background.Go(t.useLanguageServer)
	s.round.background.Go(func() {
		time.Sleep(pause)
		for _, pid := range processesNamed(t.host.pid(), languageServer) {
			signal(pid, syscall.SIGKILL)
		}
	})
	return true
}
