package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// UseGo gives commands this machine's Go. The scratch home has no compiled
// standard library, and no downloaded toolchain. The flags come along, since the
// cache is of no use to a build with others. Any folders go in front of PATH.
func (s *Scratch) UseGo(folders ...string) {
	s.t.Helper()
	goEnv, err := exec.CommandContext(s.t.Context(), "go", "env", "GOCACHE", "GOROOT", "GOFLAGS").Output()
	if err != nil {
		s.t.Fatal(err)
	}
	values := strings.Split(string(goEnv), "\n")
	cache, root, flags := values[0], values[1], values[2]
	path := strings.Join(append(folders, filepath.Join(root, "bin"), os.Getenv("PATH")), string(filepath.ListSeparator))
	s.Env = append(s.Env, "GOCACHE="+cache, "GOFLAGS="+flags, "PATH="+path, "CGO_ENABLED=0", "GOPROXY=off", "GOTOOLCHAIN=local")
}

// LanguageServers is the folder in which `make language-servers` installs them.
func LanguageServers() string { return filepath.Join(Root(), ".build", "languageservers") }

// UseLanguageServers gives commands Go and the pinned language servers.
func (s *Scratch) UseLanguageServers() {
	s.t.Helper()
	if _, err := os.Stat(filepath.Join(LanguageServers(), "installed.json")); err != nil {
		s.t.Fatalf("run `make language-servers` first: %v", err)
	}
	s.UseGo(filepath.Join(LanguageServers(), "bin"), filepath.Join(LanguageServers(), "node_modules", ".bin"))
}
