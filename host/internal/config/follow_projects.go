package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/trust"
)

// ProjectPaths returns where a workspace's project files may be, outermost first:
// at its top, and at the top of each repository around it. The nearest would not
// do, since `git init` in the workspace would then shed the repository's rules.
func ProjectPaths(workspace string) []string {
	paths := []string{filepath.Join(workspace, policy.ProjectFile)}
	for dir := workspace; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			paths = append(paths, filepath.Join(dir, policy.ProjectFile))
		}
	}
	slices.Reverse(paths)
	return paths
}

// ProjectState is what a workspace's project files held at one moment.
type ProjectState struct {
	// Paths are the [ProjectPaths].
	Paths []string
	// Projects has the last good version of each file that exists.
	Projects []*Project
	// Problem says why a file cannot be used, or is nil.
	Problem error
}

// ProjectFollower follows the project files of one workspace, and whether they
// are trusted. It is safe for concurrent use.
type ProjectFollower struct {
	mu    sync.Mutex
	files []*followedProject
	state *ProjectState
}

type followedProject struct {
	file, trustRecord trackedFile
	project           *Project
	problem           error
}

// FollowProjects starts to follow the files of a workspace, whose links have been resolved.
func FollowProjects(workspace, stateDir string) *ProjectFollower {
	f := &ProjectFollower{state: &ProjectState{Paths: ProjectPaths(workspace)}}
	for _, path := range f.state.Paths {
		f.files = append(f.files, &followedProject{
			file:        trackedFile{path: path, version: NoFile},
			trustRecord: trackedFile{path: trust.RecordPath(stateDir, path)},
		})
	}
	return f
}

// Current returns the same pointer while nothing has changed. That costs a stat
// for each path, and one more for each file that exists.
func (f *ProjectFollower) Current() *ProjectState {
	f.mu.Lock()
	defer f.mu.Unlock()
	changed := false
	for _, file := range f.files {
		changed = file.refresh() || changed
	}
	if !changed {
		return f.state
	}
	f.state = &ProjectState{Paths: f.state.Paths}
	for _, file := range f.files {
		if file.project != nil {
			f.state.Projects = append(f.state.Projects, file.project)
		}
		if f.state.Problem == nil {
			f.state.Problem = file.problem
		}
	}
	return f.state
}

func (p *followedProject) refresh() (changed bool) {
	changed = p.file.refresh(readProject)
	if changed {
		p.parse()
	}
	if p.project == nil {
		return changed
	}
	trustChanged := p.trustRecord.refresh(os.ReadFile)
	if !changed && !trustChanged {
		return false
	}
	trusted := trust.Covers(p.trustRecord.src, p.project.Path, p.project.Digest)
	unset := trust.Unset(p.trustRecord.src, p.project.Path)
	if trusted == p.project.Trusted && slices.Equal(unset, p.project.trustedUnset) {
		return changed
	}
	// Sessions may still use the old value.
	p.project = new(*p.project)
	p.project.Trusted = trusted
	p.project.trustedUnset = unset
	return true
}

func (p *followedProject) parse() {
	p.problem = p.file.err
	if errors.Is(p.file.err, fs.ErrNotExist) {
		p.project, p.problem = nil, nil
		return
	}
	if p.problem != nil {
		return
	}
	var project *Project
	project, p.problem = ParseProject(p.file.path, p.file.src)
	if p.problem == nil {
		p.project = project
	}
}

// readProject reads no further than [ParseProject] accepts. It never waits, as
// it would on a pipe or a device that a link in a repository leads to.
func readProject(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) && brokenLink(path) == path {
		return nil, fmt.Errorf("%s is a link that leads nowhere", path)
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxProjectBytes+1))
}
