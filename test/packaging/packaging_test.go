//go:build packaging && linux

package packaging

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/errand/errand"

func TestMakeInstall(t *testing.T) {
	c := newCheckout(t)
	prefix := filepath.Join(t.TempDir(), "it's 100% mine")
	must(t, os.MkdirAll(filepath.Join(prefix, "bin"), 0o755), os.WriteFile(filepath.Join(prefix, "bin", "errand-plugin-other"), nil, 0o755))
	c.run("make", "install", "PREFIX="+prefix)

	back := c.away()
	use(t, filepath.Join(prefix, "bin", "errand"), c.version, c.commit)
	holds(t, filepath.Join(prefix, "share/systemd/user/errand.service"), `ExecStart="`+strings.ReplaceAll(prefix, "%", "%%")+`/bin/errand" serve`)
	back()

	c.run("make", "uninstall", "PREFIX="+prefix)
	if left := files(t, prefix); !slices.Equal(left, []string{"bin/errand-plugin-other"}) {
		t.Errorf("uninstall left %q", left)
	}

	staging := t.TempDir()
	c.run("make", "install", "DESTDIR="+staging)
	holds(t, filepath.Join(staging, "usr/local/share/systemd/user/errand.service"), `ExecStart="/usr/local/bin/errand" serve`)
	c.run("make", "uninstall", "DESTDIR="+staging)
	if left := files(t, staging); len(left) > 0 {
		t.Errorf("uninstall left %q", left)
	}
}

func TestMakeDist(t *testing.T) {
	c := newCheckout(t)
	const version = "v1.2.3-rc.1"
	c.run("git", "tag", version)
	c.run("env", "-u", "GOFLAGS", "make", "dist", "PLATFORMS=linux/"+runtime.GOARCH)
	dist := filepath.Join(t.TempDir(), "dist")
	must(t, os.Rename(filepath.Join(c.dir, "dist"), dist), os.RemoveAll(c.dir))

	folder := "errand-1.2.3-rc.1-linux-" + runtime.GOARCH
	archive, deb := folder+".tar.gz", "errand_1.2.3~rc.1_"+runtime.GOARCH+".deb"
	if got := run(t, dist, []string{"LC_ALL=C"}, "sha256sum", "--check", "SHA256SUMS"); got != archive+": OK\n"+deb+": OK" {
		t.Errorf("the checksums say %q", got)
	}

	t.Run("archive", func(t *testing.T) {
		dir := t.TempDir()
		run(t, dir, nil, "tar", "-xzf", filepath.Join(dist, archive))
		// Users link it into PATH, and leave its plugins where they are.
		must(t, os.Symlink(filepath.Join(folder, "errand"), filepath.Join(dir, "errand")))
		use(t, filepath.Join(dir, "errand"), version, c.commit)
		holds(t, filepath.Join(dir, folder, "THIRD-PARTY-NOTICES"), "github.com/hashicorp/go-plugin", "Mozilla Public License")
		holds(t, filepath.Join(dir, folder, "packaging/apparmor-profile"), "userns,")
		binary, err := os.ReadFile(filepath.Join(dir, folder, "errand"))
		must(t, err)
		if strings.Contains(string(binary), c.dir) {
			t.Error("the binary holds the path of the checkout")
		}
	})

	t.Run("deb", func(t *testing.T) {
		root := t.TempDir()
		if got := run(t, dist, nil, "dpkg-deb", "--field", deb, "Depends"); got != "ripgrep" {
			t.Errorf("it depends on %q", got)
		}
		run(t, dist, nil, "dpkg-deb", "--raw-extract", deb, root)
		run(t, root, nil, "md5sum", "--check", "DEBIAN/md5sums")
		use(t, filepath.Join(root, "usr/bin/errand"), version, c.commit)
		holds(t, filepath.Join(root, "usr/lib/systemd/user/errand.service"), `ExecStart="/usr/bin/errand" serve`, "\nStandardOutput=null\n")
		holds(t, filepath.Join(root, "usr/share/errand/apparmor-profile"), "profile errand /usr/bin/errand ", "userns,")
		holds(t, filepath.Join(root, "DEBIAN/postinst"), "/usr/share/errand/apparmor-profile")
		holds(t, filepath.Join(root, "usr/share/zsh/vendor-completions/_errand"), "#compdef errand")
		holds(t, filepath.Join(root, "usr/share/fish/vendor_completions.d/errand.fish"), "complete -c errand")
		if got := run(t, root, nil, "bash", "-c", "source usr/share/bash-completion/completions/errand && complete -p errand"); !strings.HasSuffix(got, " errand") {
			t.Errorf("Bash completes with %q", got)
		}
	})
}

func TestGoInstall(t *testing.T) {
	c := newCheckout(t)
	bin, cache := t.TempDir(), t.TempDir()
	goEnv := func(name string) string { return c.run("go", "env", name) }
	run(t, bin, append(isolation,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+c.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"GONOPROXY="+module, "GOSUMDB=off", "GOBIN="+bin,
		// The real cache gets no made-up release, and serves the dependencies.
		"GOMODCACHE="+cache, "GOPROXY=file://"+goEnv("GOMODCACHE")+"/cache/download,"+goEnv("GOPROXY"), "GOFLAGS=-modcacherw -trimpath",
	), "go", "install", module+"/host/cmd/...@latest", module+"/plugins/cmd/...@latest")
	must(t, os.RemoveAll(c.dir), os.RemoveAll(cache))
	use(t, filepath.Join(bin, "errand"), c.version, c.commit)
}
