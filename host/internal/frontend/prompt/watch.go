package prompt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

const (
	// readingTime is how long a request is on the screen before keys count.
	readingTime = 500 * time.Millisecond
	// replacingTime is how long after a request vanishes a key may still be meant for it.
	replacingTime = 5 * time.Second
)

// errStale means that the screen no longer matches the queue.
var errStale = errors.New("the queue has changed")

// Watch keeps a person at a terminal attached as an approver, and puts each
// request before them, oldest first. It returns nil when they quit.
func Watch(ctx context.Context, c *approval.Client, tty, out *os.File) error {
	t, err := openTerminal(tty, out)
	if err != nil {
		return err
	}
	defer t.close()

	ctx, cancel := context.WithCancelCause(ctx)
	w := &watcher{terminal: t, client: c, attached: make(chan struct{}), seen: map[string]bool{}}
	var watching sync.WaitGroup
	watching.Go(func() { cancel(c.Watch(ctx, w.update)) })
	defer watching.Wait()
	defer cancel(nil)

	err = w.serve(ctx)
	if errors.Is(err, errQuit) {
		return nil
	}
	t.print("\n")
	if errors.Is(err, ErrInterrupted) {
		return nil
	}
	return err
}

// watcher is a person's view of the queue.
type watcher struct {
	*terminal
	client   *approval.Client
	attached chan struct{} // closed by the first update
	once     sync.Once
	vanished time.Time // when a request last left the screen unanswered

	mu    sync.Mutex
	queue []sdk.ApprovalRequest
	// seen holds the requests that the person has dealt with, and whether by skipping.
	seen map[string]bool
	// interrupt ends what the person is doing, if a change in the queue calls for it.
	interrupt func()
}

func (w *watcher) update(queue []sdk.ApprovalRequest) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = queue
	for id := range w.seen {
		if !w.holds(id) {
			delete(w.seen, id)
		}
	}
	if w.interrupt != nil {
		w.interrupt()
	}
	w.once.Do(func() { close(w.attached) })
	return nil
}

func (w *watcher) holds(id string) bool {
	return slices.ContainsFunc(w.queue, func(p sdk.ApprovalRequest) bool { return p.ID == id })
}

// unseen returns the requests that the person has yet to see, newest first.
func (w *watcher) unseen() []sdk.ApprovalRequest {
	return slices.DeleteFunc(slices.Clone(w.queue), func(p sdk.ApprovalRequest) bool {
		_, seen := w.seen[p.ID]
		return seen
	})
}

func (w *watcher) serve(ctx context.Context) error {
	select {
	case <-w.attached:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for {
		// The step is chosen and its interrupt set under one lock, so that no
		// change falls between them.
		step, cancel := context.WithCancelCause(ctx)
		w.mu.Lock()
		unseen, skipped := w.unseen(), 0
		for _, wasSkipped := range w.seen {
			if wasSkipped {
				skipped++
			}
		}
		w.interrupt = func() {
			arrived := len(unseen) == 0 && len(w.unseen()) > 0
			left := len(unseen) > 0 && !w.holds(unseen[len(unseen)-1].ID)
			if arrived || left {
				cancel(errStale)
			}
		}
		w.mu.Unlock()

		var err error
		if len(unseen) == 0 {
			err = w.idle(step, skipped)
		} else {
			err = w.present(ctx, step, unseen[len(unseen)-1], len(unseen)-1)
		}
		cancel(nil)
		if err != nil && !errors.Is(err, errStale) {
			return err
		}
	}
}

func (w *watcher) idle(ctx context.Context, skipped int) error {
	choices := []choice{{"q", "quit"}}
	if skipped > 0 {
		choices = append(choices, choice{"r", fmt.Sprintf("return to the %d skipped", skipped)})
	}
	w.print("\n", w.paint(dim, "Waiting for requests."), "  ")
	key, err := w.choose(ctx, choices...)
	switch key {
	case "q":
		return errQuit
	case "r":
		w.mu.Lock()
		defer w.mu.Unlock()
		clear(w.seen)
	default:
		w.print("\a\n") // the bell reaches someone who is in another window
	}
	return err
}

// present has the person deal with one request. step ends when it leaves the queue.
func (w *watcher) present(ctx, step context.Context, p sdk.ApprovalRequest, behind int) error {
	q := &question{terminal: w.terminal, request: p, watching: true}
	w.print("\n")
	q.show(false)
	if behind > 0 {
		w.print(w.paint(dim, fmt.Sprintf("%d more waiting after this one.", behind)), "\n")
	}
	var answer sdk.Answer
	err := w.ready(step)
	if err == nil {
		answer, err = q.ask(step)
	}
	switch {
	case errors.Is(err, errStale):
		w.vanished = time.Now()
		w.print("\n", w.paint(yellow, "Request "+plaintext.Line(p.ID)+" was answered elsewhere, was withdrawn or has expired."), "\n")
		return nil
	case errors.Is(err, errSkip):
		w.mark(p.ID, true)
		return nil
	case err != nil:
		return err
	}

	answer.Approver = approval.Operator("watch")
	grant, err := w.client.Answer(ctx, p.ID, answer)
	switch {
	case err == nil && answer.Approve:
		w.print(w.paint(green, Receipt(p.ID, answer, grant)), "\n")
	case err == nil:
		w.print(w.paint(red, Receipt(p.ID, answer, grant)), "\n")
	case sdk.AsError(err).Code == sdk.CodeNotFound, sdk.AsError(err).Code == sdk.CodeConflict:
		w.print(w.paint(yellow, "Too late: "+plaintext.Line(err.Error())), "\n")
	default:
		return err
	}
	w.mark(p.ID, false)
	return nil
}

// ready waits until a key can only be meant for the request on the screen.
func (w *watcher) ready(ctx context.Context) error {
	replaced := time.Since(w.vanished) < replacingTime
	if err := w.discardTypeAhead(ctx, readingTime); err != nil || !replaced {
		return err
	}
	w.print(w.paint(yellow, "This is not the request that was here before. Press Enter to answer it."))
	for {
		input, err := w.read(ctx)
		if err != nil {
			return err
		}
		if strings.HasSuffix(input, keyEnter) { // and what came before it is dropped
			w.vanished = time.Time{}
			w.print("\n")
			return nil
		}
	}
}

func (w *watcher) mark(id string, skipped bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen[id] = skipped
}
