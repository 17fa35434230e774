package pin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAChangeIsRefusedByName(t *testing.T) {
	for want, change := range map[string]func(dir string) error{
		"plug has changed":     func(dir string) error { return os.WriteFile(dir+"/plug", []byte("other"), 0o755) },
		"bin/tool was removed": func(dir string) error { return os.Remove(dir + "/bin/tool") },
		"bin/git was added":    func(dir string) error { return os.WriteFile(dir+"/bin/git", nil, 0o755) },
		"not the pinned one": func(dir string) error {
			_ = os.WriteFile(dir+"/plug", []byte("other"), 0o755)
			_, err := Seal(dir, "plug")
			return err
		},
	} {
		dir := t.TempDir()
		_ = os.Mkdir(filepath.Join(dir, "bin"), 0o755)
		_ = os.WriteFile(filepath.Join(dir, "plug"), []byte("binary"), 0o755)
		_ = os.WriteFile(filepath.Join(dir, "bin", "tool"), []byte("script"), 0o755)
		pin, err := Seal(dir, "plug")
		if err != nil || Check(dir, "plug", pin) != nil {
			t.Fatalf("a fresh pin fails: %v, %v", err, Check(dir, "plug", pin))
		}
		stamp := Stamp(dir, "plug")
		if err := change(dir); err != nil {
			t.Fatal(err)
		}
		if err := Check(dir, "plug", pin); err == nil || !strings.Contains(err.Error(), want) || Stamp(dir, "plug") == stamp {
			t.Errorf("got %v, want %q and another stamp", err, want)
		}
	}
}
