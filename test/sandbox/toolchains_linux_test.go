//go:build toolchains

package sandbox

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// write creates files in the workspace as the machine's user.
func (m *machine) write(files map[string]string) {
	m.Helper()
	for name, content := range files {
		cmd := m.command("/bin/sh", "-c", `mkdir -p "$(dirname "$0")" && cat >"$0"`, name)
		cmd.Stdin = strings.NewReader(content)
		if output, err := cmd.CombinedOutput(); err != nil {
			m.Fatalf("%v: %s", err, output)
		}
	}
}

func (m *machine) goEnv(name string) string {
	m.Helper()
	value, err := exec.Command("go", "env", name).Output()
	if err != nil {
		m.Fatal(err)
	}
	return strings.TrimSpace(string(value))
}

func (m *machine) useGo() {
	m.Env = append(m.Env, "PATH="+binDir+":"+m.goEnv("GOROOT")+"/bin:/usr/bin:/bin", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOSUMDB=off", "GOTELEMETRY=off")
}

func TestGoTestsWithAServer(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.useGo()
		if m.user.Credential == nil {
			// The test's own user has the standard library compiled already.
			m.Env = append(m.Env, "GOCACHE="+m.goEnv("GOCACHE"), "GOFLAGS="+m.goEnv("GOFLAGS"))
		}
		m.write(map[string]string{"go.mod": "module example.invalid/app\n", "app_test.go": `package app
import ("net/http"; "net/http/httptest"; "testing")
func TestServer(t *testing.T) {
	t.TempDir()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if _, err := http.Get(server.URL); err != nil { t.Fatal(err) }
}`})
		m.startWithStarter()
		// A first build can take longer than a test waits for one answer.
		id := m.host.OK("terminal_start", testkit.Input{"command": "go test -vet=off ."}).Str("terminal_id")
		var output string
		for running := true; running; {
			result := m.host.OK("terminal_read", testkit.Input{"terminal_id": id, "wait_seconds": 30})
			output, running = output+result.Str("output"), result.Fields["running"] == true
		}
		m.wantIn(output, "ok  \texample.invalid/app")
	})
}

func TestGoDownloadsThroughTheProxy(t *testing.T) {
	const module, goMod = "lib.example/lib", "module lib.example/lib\n"
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	file, _ := zipper.Create(module + "@v1.0.0/go.mod")
	fmt.Fprint(file, goMod)
	if err := zipper.Close(); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{".info": `{"Version":"v1.0.0"}`, ".mod": goMod, ".zip": archive.String()}
	asEachUser(t, func(m *machine) {
		registry := m.server(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, files[strings.TrimPrefix(r.URL.Path, "/"+module+"/@v/v1.0.0")])
		})
		m.useGo()
		m.Env = append(m.Env, "HTTP_PROXY="+registry.URL, "GOPROXY=http://go.registry.example")
		m.write(map[string]string{"go.mod": "module example.invalid/app\nrequire " + module + " v1.0.0\n"})
		m.startWithStarter()
		m.want(m.works("go mod download "+module+"; cat ~/go/pkg/mod/"+module+"@v1.0.0/go.mod"), goMod)
		m.want(registry.hosts(), "go.registry.example")
	})
}

func TestNpmInstallsThroughTheProxy(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.write(map[string]string{
			"package.json": `{"name": "app"}`, "package/package.json": `{"name": "lib", "version": "1.0.0"}`, "package/index.js": `console.log("installed")`,
		})
		m.outside("tar czf $R/lib.tgz package; rm -r package")
		registry := m.server(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/lib.tgz" {
				http.ServeFile(w, r, m.Root+"/lib.tgz")
				return
			}
			fmt.Fprint(w, `{"name": "lib", "dist-tags": {"latest": "1.0.0"},
				"versions": {"1.0.0": {"name": "lib", "version": "1.0.0", "dist": {"tarball": "http://npm.registry.example/lib.tgz"}}}}`)
		})
		m.Env = append(m.Env, "HTTP_PROXY="+registry.URL, "npm_config_registry=http://npm.registry.example/",
			"npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false")
		m.start("", "network = \"policy\"\nwritable = [\"~/.npm\"]")
		m.want(fmt.Sprint(m.host.Exec("npm install lib 2>&1 | tail -3").Fields["blocked_hosts"]), "[npm.registry.example]")
		m.startWithStarter()
		m.want(m.works("npm install --silent lib; node -e 'require(\"lib\")'"), "installed\n")
	})
}

func TestANodeServerInATerminal(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.write(map[string]string{"server.js": `const server = require("http").createServer((_, response) => response.end("page"))
server.listen(0, "localhost", () => console.log("http://localhost:" + server.address().port + "/"))`})
		m.startWithStarter()
		_, url := m.terminal("node server.js", `http://\S+/`)
		m.want(m.host.Exec("curl -s "+url).Str("stdout"), "page")
		m.want(get(url), "page")
	})
}

func TestPythonWithProcessesAndTerminals(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.write(map[string]string{"test_work.py": `import multiprocessing, os, pty, unittest

class Work(unittest.TestCase):
    def test_pool(self):
        with multiprocessing.get_context("spawn").Pool(2) as pool:
            self.assertEqual(pool.map(abs, [-1, -2]), [1, 2])

    def test_terminal(self):
        master, tty = pty.openpty()
        with open(os.ttyname(tty), "w") as named:
            named.write("a")
        self.assertEqual(os.read(master, 1), b"a")
`})
		m.startWithStarter()
		m.wantIn(m.works("python3 -m unittest 2>&1"), "Ran 2 tests", "OK")
	})
}

func TestCargo(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.write(map[string]string{
			"Cargo.toml": "[package]\nname = \"app\"\nversion = \"0.1.0\"\n",
			"src/lib.rs": `#[test] fn listens() { std::net::TcpListener::bind("127.0.0.1:0").unwrap(); }`,
		})
		m.startWithStarter()
		m.wantIn(m.works("cargo test --offline --lib"), "1 passed")
	})
}

func TestJavaUsesTheTemporaryFolderAndTheProxy(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.write(map[string]string{"App.java": `public class App {
	public static void main(String[] args) throws Exception {
		var file = java.nio.file.Files.createTempFile("app", null);
		java.nio.file.Files.write(file, new java.net.URL("http://maven.registry.example/").openStream().readAllBytes());
		System.out.print(java.nio.file.Files.readString(file));
	}
}`})
		m.Env = append(m.Env, "HTTP_PROXY="+m.server(served).URL)
		m.start("allow \"maven\" {\nconnect = [\"maven.registry.example\"]\n}", `network = "policy"`)
		m.want(m.works("java App.java"), "served")
	})
}
