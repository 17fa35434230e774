//go:build unix

package prompt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"
	"google.golang.org/grpc"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start returns a client of a process of the standard approvals plugin.
func start(t *testing.T) *approval.Client {
	t.Helper()
	t.Parallel()
	dir := testkit.BuildPlugin(t, "approvals", "./plugins/cmd/errand-plugin-approvals")
	p := plugintest.Start(t, plugintest.Options{Binary: filepath.Join(dir, "errand-plugin-approvals")})
	return approval.New(func(context.Context) (grpc.ClientConnInterface, error) { return p.Conn.GRPC(), nil }, p.StateDir)
}

// screen is a person at a real terminal.
type screen struct {
	t             *testing.T
	keyboard, tty *os.File
	modes         *term.State

	mu   sync.Mutex
	text string
	read int // how much of text await has passed
}

func newScreen(t *testing.T) *screen {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{t: t, keyboard: keyboard, tty: tty, modes: must(term.GetState(int(tty.Fd())))}
	t.Cleanup(func() {
		tty.Close()
		keyboard.Close()
		if t.Failed() {
			t.Logf("the screen:\n%s", s.all())
		}
	})
	go func() {
		buffer := make([]byte, 4096)
		for {
			n, err := keyboard.Read(buffer)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.text += string(buffer[:n])
			s.mu.Unlock()
		}
	}()
	return s
}

func (s *screen) all() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text
}

// await waits for text to appear after what it last waited for.
func (s *screen) await(text string) {
	s.t.Helper()
	testkit.Eventually(s.t, "the screen shows "+text, func() bool {
		at := strings.Index(s.all()[s.read:], text)
		if at >= 0 {
			s.read += at + len(text)
		}
		return at >= 0
	})
}

// converse waits for a text and types an input, in turns.
func (s *screen) converse(turns ...string) {
	s.t.Helper()
	for i := 0; i < len(turns); i += 2 {
		s.await(turns[i])
		must(s.keyboard.WriteString(turns[i+1]))
	}
}

func (s *screen) expectRestored() {
	s.t.Helper()
	if *must(term.GetState(int(s.tty.Fd()))) != *s.modes {
		s.t.Error("the terminal was not restored")
	}
}

// prompt calls Ask, and returns what waits for its end.
func (s *screen) prompt(ctx context.Context, request sdk.ApprovalRequest) func() (sdk.Answer, error) {
	var answer sdk.Answer
	var err error
	var prompting sync.WaitGroup
	prompting.Go(func() { answer, err = Ask(ctx, s.tty, request) })
	return func() (sdk.Answer, error) {
		prompting.Wait()
		s.expectRestored()
		return answer, err
	}
}

// watch starts a Watch, and returns what quits it.
func (s *screen) watch(c *approval.Client) func() {
	ended := make(chan error, 1)
	go func() { ended <- Watch(s.t.Context(), c, s.tty, s.tty) }()
	return func() {
		s.t.Helper()
		s.converse("Waiting for requests", "q")
		if err := <-ended; err != nil {
			s.t.Error(err)
		}
		s.expectRestored()
	}
}

func TestPrompt(t *testing.T) {
	once, always := sdk.Answer{Approve: true, Scope: sdk.ScopeOnce}, sdk.Answer{Approve: true, Scope: sdk.ScopeAlways}
	for name, test := range map[string]struct {
		turns []string
		want  sdk.Answer
	}{
		"approve":    {[]string{"always", "y"}, once},
		"with Enter": {[]string{"always", "Y\r"}, once},
		"deny":       {[]string{"always", "n"}, sdk.Answer{}},
		"note":       {[]string{"always", "m", "Note", "wrong\x15usé a fork!\x7f\r"}, sdk.Answer{Note: "usé a fork"}},
		"no note":    {[]string{"always", "m", "Note", "\x1b", "always", "y"}, once},
		"always":     {[]string{"always", "a", "exact:   run git push origin", "y"}, always},
		"go back":    {[]string{"always", "a", "go back", "n", "always", "n"}, sdk.Answer{}},
		"widened": {
			[]string{"always", "a", "widened: run git push with any arguments", "w"},
			sdk.Answer{Approve: true, Scope: sdk.ScopeAlways, Widen: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScreen(t)
			wait := s.prompt(t.Context(), command("git push origin"))
			s.converse(test.turns...)
			test.want.Approver = approval.Operator("terminal")
			if got, err := wait(); got != test.want || err != nil {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestTypeAheadAnswersNothing(t *testing.T) {
	t.Parallel()
	s := newScreen(t)
	s.converse("", "y\n", "y", "") // the terminal echoes it once it holds it
	wait := s.prompt(t.Context(), command("git push"))
	s.converse("always", "n")
	if got, err := wait(); got.Approve || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPromptGivesWay(t *testing.T) {
	t.Parallel()
	s := newScreen(t)
	ctx, cancel := context.WithCancel(t.Context())
	wait := s.prompt(ctx, command("git push"))
	s.await("always")
	cancel()
	if _, err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	s.converse("", "next\n")
	buffer := make([]byte, 10)
	if got := string(buffer[:must(s.tty.Read(buffer))]); got != "next\n" {
		t.Errorf("the next reader got %q", got)
	}

	wait = s.prompt(t.Context(), command("git push"))
	s.converse("always", "\x03")
	if _, err := wait(); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestPromptShowsTheWholeOnRequest(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	s := newScreen(t)
	wait := s.prompt(t.Context(), command("true"+strings.Repeat("\n", 200)+"last"))
	s.converse("view all", "v", "│ last", "n")
	must(wait())
	if strings.Contains(s.all(), "\x1b") {
		t.Error("there is color in spite of NO_COLOR")
	}
}

func TestWatch(t *testing.T) {
	testkit.SkipIfShort(t, "it waits out a real time limit")
	c := start(t)
	s := newScreen(t)
	ask := func(text string) approval.Outcome {
		return must(c.Ask(t.Context(), command(text), approval.AskOptions{}))
	}
	ask("git push")
	ask("git pull")
	quit := s.watch(c)
	s.converse("git push", "", "1 more waiting", "", "quit", "k")
	s.converse("git pull", "", "quit", "s", "until its session ends", "", "go back", "y", "errand approvals revoke", "")
	s.converse("return to the 1 skipped", "r", "git push", "", "quit", "y", "for one call", "", "Waiting", "")
	if got := ask("git push"); got.State != sdk.Approved || got.Approver != approval.Operator("watch") {
		t.Errorf("the retry got %+v", got)
	}

	outcome := make(chan approval.Outcome, 1)
	go func() { outcome <- ask("git gc") }()
	s.converse("git gc", "", "quit", "m", "Note", "later\r")
	if got := <-outcome; got.State != sdk.Denied || got.Note != "later" {
		t.Errorf("the waiting call got %+v", got)
	}
	quit()
}

func TestAKeyDoesNotLandOnAReplacement(t *testing.T) {
	c := start(t)
	s := newScreen(t)
	first := must(c.Ask(t.Context(), command("git status"), approval.AskOptions{}))
	must(c.Ask(t.Context(), command("git push"), approval.AskOptions{}))
	quit := s.watch(c)
	s.converse("git status", "", "quit", "")
	must(c.Answer(t.Context(), first.RequestID, sdk.Answer{}))
	s.converse("answered elsewhere", "y", "git push", "", "Press Enter", "\r", "quit", "n", "Denied", "")
	quit()
	if got := must(c.Ask(t.Context(), command("git push"), approval.AskOptions{})); got.State != sdk.Denied {
		t.Errorf("the replacement is %v", got.State)
	}
}
