package interpreter

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

type vars = map[string]string

// machine has the given files, of which those ending in "!" are not executable.
func machine(windows bool, env vars, files ...string) system {
	workDir := "/cwd"
	if windows {
		workDir = `C:\cwd`
	}
	return system{windows: windows, workDir: workDir, getenv: func(name string) string { return env[name] }, mode: func(path string) (fs.FileMode, bool) {
		if slices.Contains(files, path+"!") {
			return 0o644, true
		}
		return 0o755, slices.ContainsFunc(files, func(file string) bool { return file == path || windows && strings.EqualFold(file, path) })
	}}
}

func TestFind(t *testing.T) {
	const (
		gitBash = `C:\Program Files\Git\bin\bash.exe`
		wsl     = `C:\Windows\System32\bash.exe`
		store   = `C:\Users\u\AppData\Local\Microsoft\WindowsApps\bash.exe`
	)
	unix := func(env vars, files ...string) system { return machine(false, env, files...) }
	windows := func(env vars, files ...string) system { return machine(true, env, files...) }
	for _, c := range []struct {
		name     string
		system   system
		want     string
		warnings int
	}{
		{"override, unchecked", unix(vars{"ERRAND_SHELL": "/a", "LOCALIX_SHELL": "/b"}, "/a!", "/b", "/bin/bash"), "/a", 0},
		{"relative override", unix(vars{"ERRAND_SHELL": "my sh"}, "/cwd/my sh"), "/cwd/my sh", 0},
		{"alias after a missing override", unix(vars{"ERRAND_SHELL": "/a", "LOCALIX_SHELL": "/b"}, "/b"), "/b", 1},
		{"blank override", unix(vars{"ERRAND_SHELL": " \t"}, "/bin/bash"), "/bin/bash", 0},
		{"two missing overrides", unix(vars{"ERRAND_SHELL": "/a", "LOCALIX_SHELL": "/b"}, "/bin/bash"), "/bin/bash", 2},
		{"PATH first", unix(vars{"PATH": "/x:/y/:/z"}, "/x/bash!", "/y/bash", "/z/bash", "/bin/bash"), "/y/bash", 0},
		{"not the working directory", unix(vars{"PATH": ":.:rel"}, "bash", "rel/bash", "/usr/bin/bash"), "/usr/bin/bash", 0},
		{"Bash before SHELL", unix(vars{"SHELL": "/bin/zsh"}, "/bin/zsh", "/bin/bash", "/usr/bin/bash"), "/bin/bash", 0},
		{"SHELL before sh", unix(vars{"SHELL": "/bin/zsh", "PATH": "/bin"}, "/bin/zsh", "/bin/sh"), "/bin/zsh", 0},
		{"sh", unix(vars{"SHELL": "/gone", "PATH": "/x"}, "/x/sh", "/bin/sh"), "/x/sh", 0},
		{"sh with no PATH", unix(nil, "/bin/sh"), "/bin/sh", 0},
		{"no shell", unix(nil), "", 0},

		{"Windows: PATH", windows(vars{"PATH": `.;"C:\msys 64\usr\bin\";D:\x`}, `.\bash.exe`, `C:\msys 64\usr\bin\bash.exe`, gitBash), `C:\msys 64\usr\bin\bash.exe`, 0},
		{"Windows: past WSL on PATH", windows(vars{"PATH": `c:\WINDOWS\system32\;C:/Users/u/AppData/Local/Microsoft/WindowsApps;D:\x`}, wsl, store, `D:\x\bash.exe`), `D:\x\bash.exe`, 0},
		{"Windows: beside git", windows(vars{"PATH": `C:\Windows\System32;D:\Git\cmd`}, wsl, `D:\Git\cmd\git.exe`, `D:\Git\bin\bash.exe`, `D:\Git\usr\bin\bash.exe`, gitBash), `D:\Git\bin\bash.exe`, 0},
		{"Windows: beside MinGW's git", windows(vars{"PATH": `D:\Git\mingw64\bin`}, `D:\Git\mingw64\bin\git.exe`, `D:\Git\usr\bin\bash.exe`), `D:\Git\usr\bin\bash.exe`, 0},
		{"Windows: no git there", windows(vars{"PATH": `D:\Git\cmd`}, `D:\Git\bin\bash.exe`, gitBash), gitBash, 0},
		{"Windows: Program Files elsewhere", windows(vars{"ProgramFiles": `E:\Apps\`}, `E:\Apps\Git\bin\bash.exe`, gitBash), `E:\Apps\Git\bin\bash.exe`, 0},
		{"Windows: for one user", windows(vars{"LOCALAPPDATA": `C:\L`}, `C:\L\Programs\Git\bin\bash.exe`), `C:\L\Programs\Git\bin\bash.exe`, 0},
		{"Windows: WSL by override", windows(vars{"ERRAND_SHELL": wsl}, wsl, gitBash), wsl, 0},
		{"Windows: nothing else will do", windows(vars{"SHELL": `C:\x\sh.exe`, "PATH": `C:\Windows\System32;C:\x`}, wsl, `C:\x\sh.exe`, `C:\x\pwsh.exe`, `C:\Windows\System32\cmd.exe`), "", 0},
	} {
		shell, err := c.system.find()
		if shell.Path != c.want || len(shell.Warnings) != c.warnings || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %+v, %v", c.name, shell, err)
		}
		if err != nil && !strings.Contains(err.Error(), "ERRAND_SHELL") {
			t.Errorf("%s: the error gives no way out: %v", c.name, err)
		}
	}
}

func TestInvocation(t *testing.T) {
	long := strings.Repeat("x", maxArgument+1)
	for _, c := range []struct {
		shell           Shell
		command, script string
		args            []string
	}{
		{Shell{Path: "/bin/bash"}, "ls", "", []string{"--noprofile", "--norc", "-c", "ls"}},
		{Shell{Path: "/bin/bash"}, "+x", "", []string{"--noprofile", "--norc", "-c", "--", "+x"}},
		{Shell{Path: "/bin/bash"}, long, long, []string{"--noprofile", "--norc", "-c", loadFromDescriptor}},
		{Shell{Path: "/bash/dash"}, "ls", "", []string{"-c", "ls"}},
		{Shell{Path: "/bin/sh"}, long, long, []string{"/dev/fd/3"}},
		{Shell{Path: `C:\Git\Bash.EXE`, windows: true}, `echo \\`, `echo \\`, []string{"--noprofile", "--norc", "-c", loadFromStdin}},
	} {
		if args, script := c.shell.Invocation(c.command); args[0] != c.shell.Path || !slices.Equal(args[1:], c.args) || script != c.script {
			t.Errorf("%s, %.20q: got %.80q and %.20q", c.shell.Path, c.command, args, script)
		}
	}
}
