// Package interpreter finds the shell that runs commands, and says how to hand it one.
package interpreter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
)

// Shell is the shell that runs commands.
type Shell struct {
	// Path is absolute.
	Path string
	// Why says how it came to be chosen, such as "found on PATH".
	Why string
	// Warnings name the overrides that were passed over.
	Warnings []string

	windows bool
}

// system is all that the search looks at, so that any OS's can be tested on any other.
type system struct {
	windows bool
	getenv  func(name string) string
	// workDir is where a relative override starts.
	workDir string
	// mode reports whether path is a file, and with what permissions.
	mode func(path string) (mode fs.FileMode, isFile bool)
}

// Find chooses the shell for a host with the given environment. The warnings are
// set even when there is none.
func Find(getenv func(name string) string) (Shell, error) {
	workDir, _ := os.Getwd() // without it, a relative override names no file
	return system{windows: runtime.GOOS == "windows", getenv: getenv, workDir: workDir, mode: func(path string) (fs.FileMode, bool) {
		info, err := os.Stat(path)
		if err != nil {
			return 0, false
		}
		return info.Mode(), !info.IsDir()
	}}.find()
}

func (s system) find() (Shell, error) {
	shell := Shell{windows: s.windows}
	for _, name := range []string{"ERRAND_SHELL", "LOCALIX_SHELL"} {
		value := s.getenv(name)
		if strings.TrimSpace(value) == "" {
			continue
		}
		if _, isFile := s.mode(s.absolute(value)); isFile {
			shell.Path, shell.Why = s.absolute(value), "named by "+name
			return shell, nil
		}
		shell.Warnings = append(shell.Warnings, fmt.Sprintf("%s is %q, which names no file, so it is ignored", name, value))
	}

	candidates, missing := s.unixCandidates, "no shell was found: install Bash, or set ERRAND_SHELL to a shell's path"
	if s.windows {
		candidates, missing = s.windowsCandidates, "Bash was not found: install Git for Windows, or set ERRAND_SHELL to the path of bash.exe"
	}
	for _, c := range candidates() {
		if s.runnable(c.path) && !s.launchesWSL(c.path) {
			shell.Path, shell.Why = c.path, c.why
			return shell, nil
		}
	}
	return shell, errors.New(missing)
}

type candidate struct{ path, why string }

func (s system) unixCandidates() []candidate {
	list := s.onPath("bash", "found on PATH")
	list = append(list,
		candidate{"/bin/bash", "in its usual place"},
		candidate{"/usr/bin/bash", "in its usual place"},
		candidate{s.getenv("SHELL"), "named by SHELL, as Bash was not found"})
	list = append(list, s.onPath("sh", "found on PATH, as Bash was not")...)
	return append(list, candidate{"/bin/sh", "in its usual place, as Bash was not found"})
}

func (s system) windowsCandidates() []candidate {
	list := s.onPath("bash.exe", "found on PATH")
	// The one in bin is a launcher that puts Git's own tools on PATH.
	installation := func(root, why string) {
		list = append(list, candidate{root + `\bin\bash.exe`, why}, candidate{root + `\usr\bin\bash.exe`, why})
	}
	for _, git := range s.onPath("git.exe", "") {
		if !s.runnable(git.path) {
			continue
		}
		// Git is in cmd, bin or mingw64\bin.
		root := windowsParent(windowsParent(git.path))
		installation(root, "beside the git on PATH")
		if name := strings.ToLower(root[len(windowsParent(root)):]); strings.HasPrefix(name, `\mingw`) || strings.HasPrefix(name, `\clang`) || name == `\ucrt64` {
			installation(windowsParent(root), "beside the git on PATH")
		}
	}
	for _, place := range []struct{ variable, below string }{
		{"ProgramFiles", `\Git`}, {"ProgramW6432", `\Git`}, {"ProgramFiles(x86)", `\Git`}, {"LOCALAPPDATA", `\Programs\Git`},
	} {
		if root := s.getenv(place.variable); root != "" {
			installation(strings.TrimRight(root, `\`)+place.below, "in a standard folder of Git for Windows")
		}
	}
	installation(`C:\Program Files\Git`, "in a standard folder of Git for Windows")
	installation(`C:\Program Files (x86)\Git`, "in a standard folder of Git for Windows")
	return list
}

func (s system) onPath(name, why string) (list []candidate) {
	if !s.windows {
		for dir := range strings.SplitSeq(s.getenv("PATH"), ":") {
			list = append(list, candidate{path.Join(dir, name), why})
		}
		return list
	}
	for dir := range strings.SplitSeq(s.getenv("PATH"), ";") {
		dir = strings.ReplaceAll(strings.Trim(dir, `"`), "/", `\`)
		list = append(list, candidate{strings.TrimRight(dir, `\`) + `\` + name, why})
	}
	return list
}

// runnable refuses a relative path, which the folder at hand could supply.
func (s system) runnable(file string) bool {
	if !s.isAbsolute(file) {
		return false
	}
	mode, isFile := s.mode(file)
	return isFile && (s.windows || mode&0o111 != 0)
}

// launchesWSL reports whether a bash.exe would run commands in a Linux machine.
func (s system) launchesWSL(file string) bool {
	if !s.windows {
		return false
	}
	dir := strings.ToLower(windowsParent(file))
	return strings.HasSuffix(dir, `\system32`) || strings.HasSuffix(dir, `\sysnative`) || strings.HasSuffix(dir, `\syswow64`) ||
		strings.Contains(dir+`\`, `\windowsapps\`)
}

func (s system) isAbsolute(file string) bool {
	if !s.windows {
		return path.IsAbs(file)
	}
	return strings.HasPrefix(file, `\\`) || len(file) > 2 && file[1] == ':' && (file[2] == '\\' || file[2] == '/')
}

func (s system) absolute(file string) string {
	switch {
	case s.isAbsolute(file):
		return file
	case s.windows:
		return s.workDir + `\` + file
	}
	return path.Join(s.workDir, file)
}

func windowsParent(file string) string { return file[:max(0, strings.LastIndexByte(file, '\\'))] }
