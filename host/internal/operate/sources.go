package operate

import (
	"context"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/preset"
	"github.com/errand/errand/host/internal/record"
)

// recentSessions is how many sessions' workspaces are searched for project files.
const recentSessions = 500

// PolicySources are all the places that rules come from.
type PolicySources struct {
	Files   []LayerFile  `json:"files"`
	Presets []PresetFile `json:"presets"`
	// Problems say why a project's file cannot be used, which stops the calls in its workspace.
	Problems []string `json:"problems"`
}

// LayerFile is a layer with its text. The user's comes without, since it may hold secrets.
type LayerFile struct {
	config.Layer
	Source string `json:"source"`
	// Digest and Trusted are set for a project's file.
	Digest  string `json:"digest"`
	Trusted bool   `json:"trusted"`
}

// PresetFile is one of the presets that come with errand.
type PresetFile struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Source  string `json:"source"`
	// Used says that the user's policy names it.
	Used bool `json:"used"`
}

// Sources lists the presets and the layers, with the project files of the
// agents' workspaces and of those in which sessions have lately worked.
func Sources(ctx context.Context, host *app.Host) (PolicySources, error) {
	c := host.Config()
	sources := PolicySources{Files: []LayerFile{}, Presets: presetFiles(c.Policy), Problems: []string{}}
	for _, layer := range c.Layers() {
		file := LayerFile{Layer: layer}
		if layer.Kind == config.MachineLayer {
			source, _ := config.ReadFile(layer.Path) // the host reports a file that it can no longer read
			file.Source = string(source)
		}
		sources.Files = append(sources.Files, file)
	}
	workspaces, err := knownWorkspaces(ctx, host)
	for _, workspace := range workspaces {
		sources.addProjects(c, workspace, host.StateDir())
	}
	return sources, err
}

func (s *PolicySources) addProjects(c *config.Config, workspace, stateDir string) {
	state := config.FollowProjects(workspace, stateDir).Current()
	if state.Problem != nil && !slices.Contains(s.Problems, state.Problem.Error()) {
		s.Problems = append(s.Problems, state.Problem.Error())
	}
	layers := c.WithProjects(workspace, state.Projects).Layers()
	projectLayers := layers[len(layers)-len(state.Projects):]
	for i, p := range state.Projects {
		if !slices.ContainsFunc(s.Files, func(listed LayerFile) bool { return listed.Path == p.Path }) {
			s.Files = append(s.Files, LayerFile{Layer: projectLayers[i], Source: string(p.Source), Digest: p.Digest, Trusted: p.Trusted})
		}
	}
}

func knownWorkspaces(ctx context.Context, host *app.Host) ([]string, error) {
	store, err := host.Record()
	if err != nil {
		return nil, err
	}
	sessions, err := store.Sessions(ctx, record.SessionFilter{Limit: recentSessions})
	if err != nil {
		return nil, err
	}
	var workspaces []string
	for _, session := range sessions {
		workspaces = append(workspaces, session.Workspace)
	}
	c := host.Config()
	for _, agent := range c.Agents {
		// A working directory that is yet to be made has no files.
		if workspace, err := (app.SessionOptions{Agent: agent.Name}).WorkspaceIn(c); err == nil {
			workspaces = append(workspaces, workspace)
		}
	}
	slices.Sort(workspaces)
	return slices.Compact(workspaces), nil
}

func presetFiles(p *policy.Policy) []PresetFile {
	var files []PresetFile
	for _, name := range preset.Names() {
		source, _ := preset.Source(name) // the name is a preset's
		files = append(files, PresetFile{
			Name: name, Summary: firstParagraph(string(source)), Source: string(source),
			Used: slices.ContainsFunc(p.Presets, func(used policy.Preset) bool { return used.Name == name }),
		})
	}
	return files
}

// firstParagraph returns that of the comment with which source starts.
func firstParagraph(source string) string {
	var words []string
	for line := range strings.Lines(source) {
		text, ok := strings.CutPrefix(line, "# ")
		if !ok {
			break
		}
		words = append(words, strings.Fields(text)...)
	}
	return strings.Join(words, " ")
}
