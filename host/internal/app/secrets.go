package app

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/errand/errand/host/internal/dotenv"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk"
)

// retryPauseFactor makes the pause after a failure of the shell plugin that many
// times as long as the attempt, so that a broken plugin takes little of a session's time.
const retryPauseFactor = 5

// secrets gathers the variables that a session's secrets are picked from. It
// forgets none: a value that was replaced may well still work.
type secrets struct {
	mu        sync.Mutex
	variables map[secret.Variable]bool
	examples  map[secret.Variable]bool // those of files such as .env.example
	config    *sessionConfig           // under which the rest was made
	files     *dotenv.Files
	masker    *secret.Masker
	outdated  bool // the masker is older than the variables or the config

	quickToUpdate atomic.Bool // the workspace is known to be small
}

// Secrets returns a masker of the secrets in the commands' environment and in the
// workspace's dotenv files and git settings.
func (s *Session) Secrets(ctx context.Context) *secret.Masker {
	config := s.lastConfig.Load()
	s.learnLoginVariables(ctx, config)
	s.learnEnvrcVariables(ctx, config)
	return s.secrets.current(context.WithoutCancel(ctx), config)
}

// learnLoginVariables finds out what the login shell adds to the environment,
// since any tool may come across those values. If the shell plugin has not cached
// that, it is asked to plan a command that is never run.
func (s *Session) learnLoginVariables(ctx context.Context, config *sessionConfig) {
	settings := config.version.config
	if !settings.Execution.Enabled || !settings.Environment.LoginShell || config.variablesKnown.Load() {
		return
	}
	login := environ.Login{Shell: os.Getenv("SHELL"), Host: os.Environ(), Unset: settings.Environment.Unset, Home: settings.Home, StateDir: s.host.stateDir}
	if variables, ok := login.Cached(); ok {
		s.secrets.add(variables)
		config.variablesKnown.Store(true)
		return
	}
	if at := config.askForVariablesAt.Load(); at != nil && time.Now().Before(*at) {
		return
	}
	target, err := s.Lookup(ctx, policy.CommandTool)
	if err != nil {
		return // without that tool, no command gets those values either
	}
	began := time.Now()
	planned, err := target.Tool.Plan(ctx, gate.PlanRequest{CallID: record.NewCallID(), Input: json.RawMessage(`{"command":"true"}`)})
	if err == nil {
		planned.Close()
		config.variablesKnown.Store(true)
	} else if ctx.Err() == nil {
		config.askForVariablesAt.Store(new(time.Now().Add(retryPauseFactor * time.Since(began))))
	}
}

// add takes variables as NAME=VALUE.
func (s *secrets) add(variables []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addLocked(variables, "")
}

// addLocked takes the variables of a file in dir, or of no file if that is empty.
func (s *secrets) addLocked(variables []string, dir string) {
	if s.variables == nil {
		s.variables = map[secret.Variable]bool{}
	}
	for _, text := range variables {
		variable := secret.Variable{Text: text, Dir: dir}
		if !s.variables[variable] {
			s.variables[variable] = true
			s.outdated = true
		}
	}
}

// updateMeanwhile looks for new dotenv files while a slow plan is being made. In a
// large workspace that takes some milliseconds, which the call would wait for next.
func (s *secrets) updateMeanwhile(ctx context.Context, config *sessionConfig) (cancel func()) {
	if s.quickToUpdate.Load() {
		return func() {}
	}
	const slowPlan = time.Millisecond
	timer := time.AfterFunc(slowPlan, func() { s.current(context.WithoutCancel(ctx), config) })
	return func() { timer.Stop() }
}

func (s *secrets) current(ctx context.Context, config *sessionConfig) *secret.Masker {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.config != config {
		s.config = config
		s.files = dotenv.Follow(config.session.Workspace, config.settings.Home, filepath.Join(config.version.host.stateDir, "dotenv-index"))
		s.outdated = true
		s.addLocked(os.Environ(), "")
		for name, value := range config.settings.Environment.Set {
			s.addLocked([]string{name + "=" + value}, "")
		}
	}
	for _, file := range s.files.Changed() {
		// A file that the policy denies holds secrets, whatever its name says.
		if file.IsExample() && config.judge.Judge(ctx, "", sdk.Effects(sdk.Read(file.Path))).Decision != policy.Deny {
			s.addExamples(file.Variables)
		} else {
			s.addLocked(file.Variables, filepath.Dir(file.Path))
		}
	}
	s.quickToUpdate.Store(s.files.IsSmall())
	if s.outdated {
		finder := secret.Finder{
			Names: config.settings.SecretNames(), Workspace: config.session.Workspace, Home: config.settings.Home,
			Examples: slices.Collect(maps.Keys(s.examples)),
		}
		byText := func(a, b secret.Variable) int { return strings.Compare(a.Text, b.Text) }
		s.masker = secret.NewMasker(finder.Find(slices.SortedFunc(maps.Keys(s.variables), byText)))
		s.outdated = false
	}
	return s.masker
}

// addExamples leaves out what is already masked, since a command may have copied
// real values into the example file.
func (s *secrets) addExamples(variables []string) {
	if s.examples == nil {
		s.examples = map[secret.Variable]bool{}
	}
	for _, text := range variables {
		example := secret.Variable{Text: text}
		if !s.examples[example] && s.masker.Mask(text) == text {
			s.examples[example] = true
			s.outdated = true
		}
	}
}
