package buildinfo

import (
	"runtime/debug"
	"testing"
)

func TestWhatTheGoCommandEmbeds(t *testing.T) {
	for _, c := range []struct{ module, vcs, version, revision string }{
		{"(devel)", "", "", ""},
		{"v1.2.3+dirty", "0123456789abcdef0123456789abcdef01234567", "v1.2.3+dirty", "0123456789ab"},
		{"v0.0.0-20260102030405-0123456789ab", "", "v0.0.0-20260102030405-0123456789ab", "0123456789ab"},
		{"v1.2.4-0.20260102030405-0123456789ab", "", "v1.2.4-0.20260102030405-0123456789ab", "0123456789ab"},
		{"v1.2.3", "", "v1.2.3", "v1.2.3"},
		{"v1.2.3-rc-1", "", "v1.2.3-rc-1", "v1.2.3-rc-1"},
	} {
		info := &debug.BuildInfo{Main: debug.Module{Version: c.module}}
		if c.vcs != "" {
			info.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: c.vcs}}
		}
		if version, revision := moduleVersion(info), revision(info); version != c.version || revision != c.revision {
			t.Errorf("%s gives version %q and revision %q", c.module, version, revision)
		}
	}
}
