package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// maxHelpers bounds the helpers of a session, theirs included.
const maxHelpers = 64

// helper is an agent that another made. It holds a capability only while the
// configured agent does, and is judged by that agent's rules.
type helper struct {
	name         string // its creator's, a slash, and its own
	capabilities []string
	creator      *Session
}

type createAgentInput struct {
	Name         string   `json:"name"`
	Capabilities []string `json:"capabilities" jsonschema:"Some of yours; never local_execution or terminal"`
}

type createAgentOutput struct {
	Agent        string   `json:"agent"`
	SessionID    string   `json:"session_id"`
	Capabilities []string `json:"capabilities"`
}

func (o createAgentOutput) Text() string {
	return fmt.Sprintf("Created the agent %s with the capabilities %q. A gRPC runtime acts as it in the session %s.", o.Agent, o.Capabilities, o.SessionID)
}

func (h *Host) createAgentTool() sdk.Tool[createAgentInput, createAgentOutput] {
	return sdk.Tool[createAgentInput, createAgentOutput]{
		Name:        "create_agent",
		Title:       "Create a helper agent",
		Description: "Create a helper agent, bound by your rules, that lasts as long as your session. A gRPC runtime acts as it with the returned session_id.",
		Capability:  config.ResourceManagement,
		Plan:        planNoEffect[createAgentInput],
		Run: func(_ context.Context, call *sdk.Call, in *createAgentInput) (createAgentOutput, error) {
			// A session is not forgotten until its calls have ended.
			made, err := h.Session(call.Session.ID).createHelper(in.Name, in.Capabilities)
			if err != nil {
				return createAgentOutput{}, err
			}
			return createAgentOutput{Agent: made.helper.name, SessionID: made.id, Capabilities: made.helper.capabilities}, nil
		},
	}
}

func (s *Session) createHelper(name string, capabilities []string) (*Session, error) {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if name == "" || len(name) > 64 || strings.Trim(name, nameCharacters) != "" {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "The name %q will not do. Use 1 to 64 letters, digits, _ and -.", plaintext.Clip(name, 80))
	}
	c := s.lastConfig.Load()
	for _, capability := range capabilities {
		if capability == config.LocalExecution || capability == config.Terminal {
			return nil, sdk.Errorf(sdk.CodeDenied, "A created agent never gets %s. Leave it out, and run commands yourself.", capability)
		}
		if !c.holds(capability) {
			return nil, sdk.Errorf(sdk.CodeNotGranted, "You do not hold the capability %q, so you cannot pass it on. Leave it out.", plaintext.Clip(capability, 80))
		}
	}
	slices.Sort(capabilities)
	made := &helper{name: c.session.Agent + "/" + name, capabilities: slices.Compact(capabilities), creator: s}

	root := s.Root()
	root.mu.Lock()
	defer root.mu.Unlock()
	count := 0
	for _, value := range s.host.sessions.Range {
		other := value.(*Session)
		if other.helper != nil && other.Root() == root {
			if other.helper.name == made.name {
				return nil, sdk.Errorf(sdk.CodeConflict, "This session has an agent %q already. Choose another name.", made.name)
			}
			count++
		}
	}
	if count >= maxHelpers {
		return nil, sdk.Errorf(sdk.CodeTooLarge, "A session has at most %d helper agents. Use one that exists.", maxHelpers)
	}
	options := SessionOptions{Agent: c.agent.Name, Workspace: s.options.Workspace, Root: c.session.Workspace}
	return s.host.openSession(s.ctx, &Session{options: options, helper: made})
}

// Root returns the session of the configured agent that a helper's descends
// from, and any other session itself.
func (s *Session) Root() *Session {
	for s.helper != nil {
		s = s.helper.creator
	}
	return s
}
