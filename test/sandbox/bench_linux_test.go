package sandbox

import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func compare(b *testing.B, runs int, ours, direct func()) {
	ours()
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, testkit.Ratio(runs, ours, direct))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testkit.Median(ratios), "x-direct")
	b.ReportMetric(1000*testkit.Seconds(min(runs, 50), direct), "direct-ms")
}

// BenchmarkSandboxedTrue runs in a checkout of 11,000 files, under the starter.
func BenchmarkSandboxedTrue(b *testing.B) {
	m := newMachine(b, asRoot())
	m.outside(`git init -q; mkdir -p p{1..110}/d{1..10}; for p in p*; do touch $p/d{1..10}/f{1..10}; done
		echo .env >.gitignore; git add .; git -c gc.auto=0 commit -qm one; echo A=1 >.env; mkdir ~/.ssh`)
	m.startWithStarter()
	compare(b, 500, func() { m.host.Exec("true") }, func() { testkit.SpawnBash(b) })
}

// BenchmarkDownloadThroughTheProxy has curl write 256 MiB from a server on
// loopback to a file, in the sandbox and directly.
func BenchmarkDownloadThroughTheProxy(b *testing.B) {
	if _, err := exec.LookPath("curl"); err != nil {
		b.Fatal(err)
	}
	const pieces = 256
	piece := make([]byte, 1<<20)
	for name, option := range map[string]string{"HTTP": "", "CONNECT": "--proxytunnel"} {
		b.Run(name, func(b *testing.B) {
			m := newMachine(b, asRoot())
			server := m.server(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", strconv.Itoa(pieces*len(piece)))
				for range pieces {
					_, _ = w.Write(piece)
				}
			})
			m.start(fmt.Sprintf("allow \"server\" {\nconnect = [\"localhost:%s\"]\n}", server.port), `network = "policy"`)
			// An empty --noproxy sends even loopback through the proxy, where there is one.
			download := fmt.Sprintf(`curl -sf --noproxy '' %s -o "$TMPDIR/file" %s; rm "$TMPDIR/file"`, option, server.URL)
			compare(b, 5, func() { m.works(download) }, func() { m.outside(download) })
		})
	}
}
