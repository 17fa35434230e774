package app

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	variables map[string]bool // each NAME=VALUE
	config    *sessionConfig  // under which the rest was made
	dotenv    *dotenv.Index
	masker    *secret.Masker
	outdated  bool // the masker is older than the variables or the config

	quickToUpdate atomic.Bool // the workspace is known to be small
}

// Secrets returns a masker of the secrets in the commands' environment and in the
// workspace's dotenv files that may not be read.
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
	s.addLocked(variables)
}

func (s *secrets) addLocked(variables []string) {
	if s.variables == nil {
		s.variables = map[string]bool{}
	}
	for _, variable := range variables {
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
	environment := config.settings.Environment
	if s.config != config {
		s.config = config
		s.dotenv = dotenv.NewCachedIndex(config.session.Workspace, filepath.Join(config.version.host.stateDir, "dotenv-index"))
		s.outdated = true
		s.addLocked(os.Environ())
		for name, value := range environment.Set {
			s.addLocked([]string{name + "=" + value})
		}
	}
	for _, path := range s.dotenv.Changed() {
		if config.judge.Judge(ctx, "", sdk.Effects(sdk.Read(path))).Decision == policy.Deny {
			variables, _ := dotenv.Read(path) // what errand cannot read, its commands cannot either
			s.addLocked(variables)
		}
	}
	s.quickToUpdate.Store(s.dotenv.IsSmall())
	if s.outdated {
		names := secret.Names{Secret: environment.Secret, Public: environment.Public}
		s.masker = secret.NewMasker(secret.Find(slices.Sorted(maps.Keys(s.variables)), names))
		s.outdated = false
	}
	return s.masker
}
