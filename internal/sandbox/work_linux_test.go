package sandbox_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestRealWork(t *testing.T) {
	testkit.SkipIfShort(t, "it runs real toolchains")
	t.Parallel()
	for program, script := range map[string]string{
		"git": `git init -q .; echo a >f; chmod +x f; git add f; git -c user.name=t -c user.email=t@localhost commit -qm one
			git clone -q . $TMPDIR/copy; git gc -q; echo b >f; git checkout -q f; [ -x $TMPDIR/copy/f ]; echo done`,
		"go": `printf 'module m\n' >go.mod; printf 'package main\nfunc main() { println("done") }\n' >m.go
			printf 'package main\nimport "testing"\nfunc TestM(t *testing.T) { t.TempDir() }\n' >m_test.go
			go test -vet=off . >/dev/null; go build; ./m`,
		"python3": `python3 -c '
import asyncio, os, shutil, subprocess, tempfile
with tempfile.TemporaryDirectory() as d:
    open(d + "/a", "w").write("done")
    shutil.copy2(d + "/a", "a")
os.utime("a", (1, 2))
asyncio.run(asyncio.sleep(0))
print(subprocess.check_output(["cat", "a"], text=True))'`,
		"node": `node -e '
const fs = require("fs"), file = require("os").tmpdir() + "/a"
fs.promises.writeFile(file, "done").then(() => {
  fs.copyFileSync(file, "a"); fs.chmodSync("a", 0o600); fs.utimesSync("a", 1, 2)
  console.log(require("child_process").execSync("cat a").toString())
})'`,
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program, "is not installed")
			}
			onEachKernel(t, func(s *scene) {
				switch program {
				case "go":
					// Compiling the standard library afresh would take minutes.
					cache := s.ask("go", "env", "GOCACHE")
					s.spec.Writable = append(s.spec.Writable, cache)
					s.env[0] = "PATH=" + s.ask("go", "env", "GOROOT") + "/bin:" + os.Getenv("PATH")
					s.env = append(s.env, "GOCACHE="+cache, "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOFLAGS=-buildvcs=false")
				case "python3":
					// A version manager's shim would look in the real home.
					s.env[0] = "PATH=" + s.ask("python3", "-c", "import os, sys; print(os.path.dirname(sys.executable))") + ":" + os.Getenv("PATH")
				}
				s.want(s.allowed(script), "done\n")
			})
		})
	}
}

func (s *scene) ask(program string, args ...string) string {
	s.Helper()
	output, err := exec.Command(program, args...).Output()
	if err != nil {
		s.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}
