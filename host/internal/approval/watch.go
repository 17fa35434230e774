package approval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

const (
	// readingTime is how long a request is on the screen before keys count.
	readingTime = 500 * time.Millisecond
	// replacingTime is how long after a request vanishes a key may still be meant for it.
	replacingTime = 5 * time.Second
)

// errGone means that the request on the screen has left the queue.
var errGone = errors.New("gone")

// Attend keeps a person at a terminal attached as an approver, and puts each
// request before them, oldest first. It returns nil when they quit.
func (c *Client) Attend(ctx context.Context, tty, out *os.File) error {
	t, err := openTerminal(tty, out)
	if err != nil {
		return err
	}
	defer t.close()

	ctx, cancel := context.WithCancelCause(ctx)
	d := &desk{terminal: t, client: c, attached: make(chan struct{}), seen: map[string]bool{}}
	var watching sync.WaitGroup
	watching.Go(func() { cancel(c.Watch(ctx, d.update)) })
	defer watching.Wait()
	defer cancel(nil)

	err = d.serve(ctx)
	if errors.Is(err, errQuit) {
		return nil
	}
	t.print("\n")
	if errors.Is(err, ErrInterrupted) {
		return nil
	}
	return err
}

// desk is a person's view of the queue.
type desk struct {
	*terminal
	client   *Client
	attached chan struct{} // closed by the first update
	once     sync.Once
	vanished time.Time // when a request last left the screen unanswered

	mu    sync.Mutex
	queue []Pending
	// seen holds the requests that the person has dealt with, and whether by skipping.
	seen map[string]bool
	// interrupt ends what the person is doing, if a change in the queue calls for it.
	interrupt func()
}

func (d *desk) update(queue []Pending) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queue = queue
	for id := range d.seen {
		if !d.holds(id) {
			delete(d.seen, id)
		}
	}
	if d.interrupt != nil {
		d.interrupt()
	}
	d.once.Do(func() { close(d.attached) })
	return nil
}

func (d *desk) holds(id string) bool {
	return slices.ContainsFunc(d.queue, func(p Pending) bool { return p.ID == id })
}

// fresh returns the requests that the person has yet to see, newest first.
func (d *desk) fresh() []Pending {
	return slices.DeleteFunc(slices.Clone(d.queue), func(p Pending) bool {
		_, seen := d.seen[p.ID]
		return seen
	})
}

func (d *desk) serve(ctx context.Context) error {
	select {
	case <-d.attached:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for {
		// The step is chosen and its interrupt set under one lock, so that no
		// change falls between them.
		step, cancel := context.WithCancelCause(ctx)
		d.mu.Lock()
		fresh, skipped := d.fresh(), 0
		for _, wasSkipped := range d.seen {
			if wasSkipped {
				skipped++
			}
		}
		d.interrupt = func() {
			if len(fresh) == 0 && len(d.fresh()) > 0 || len(fresh) > 0 && !d.holds(fresh[len(fresh)-1].ID) {
				cancel(errGone)
			}
		}
		d.mu.Unlock()

		var err error
		if len(fresh) == 0 {
			err = d.idle(step, skipped)
		} else {
			err = d.present(ctx, step, fresh[len(fresh)-1], len(fresh)-1)
		}
		cancel(nil)
		if err != nil && !errors.Is(err, errGone) {
			return err
		}
	}
}

func (d *desk) idle(ctx context.Context, skipped int) error {
	choices := []choice{{"q", "quit"}}
	if skipped > 0 {
		choices = append(choices, choice{"r", fmt.Sprintf("return to the %d skipped", skipped)})
	}
	d.print("\n", d.paint(dim, "Waiting for requests."), "  ")
	key, err := d.choose(ctx, choices...)
	switch key {
	case "q":
		return errQuit
	case "r":
		d.mu.Lock()
		defer d.mu.Unlock()
		clear(d.seen)
	default:
		d.print("\a\n") // the bell reaches someone who is in another window
	}
	return err
}

// present has the person deal with one request. step ends when it leaves the queue.
func (d *desk) present(ctx, step context.Context, p Pending, behind int) error {
	q := &question{terminal: d.terminal, request: p, watching: true}
	d.print("\n")
	q.show(false)
	if behind > 0 {
		d.print(d.paint(dim, fmt.Sprintf("%d more waiting after this one.", behind)), "\n")
	}
	var answer Answer
	err := d.ready(step)
	if err == nil {
		answer, err = q.ask(step)
	}
	switch {
	case errors.Is(err, errGone):
		d.vanished = time.Now()
		d.print("\n", d.paint(yellow, "Request "+plaintext.Line(p.ID)+" was answered elsewhere, was withdrawn or has expired."), "\n")
		return nil
	case errors.Is(err, errSkip):
		d.mark(p.ID, true)
		return nil
	case err != nil:
		return err
	}

	answer.Approver = Operator("watch")
	grant, err := d.client.Answer(ctx, p.ID, answer)
	if err == nil {
		color := map[bool]string{true: green, false: red}[answer.Approve]
		d.print(d.paint(color, Receipt(p.ID, answer, grant)), "\n")
	} else if code := sdk.AsError(err).Code; code == sdk.CodeNotFound || code == sdk.CodeConflict {
		d.print(d.paint(yellow, "Too late: "+plaintext.Line(err.Error())), "\n")
	} else {
		return err
	}
	d.mark(p.ID, false)
	return nil
}

// ready waits until a key can only be meant for the request on the screen.
func (d *desk) ready(ctx context.Context) error {
	replaced := time.Since(d.vanished) < replacingTime
	if err := d.settle(ctx, readingTime); err != nil || !replaced {
		return err
	}
	d.print(d.paint(yellow, "This is not the request that was here before. Press Enter to answer it."))
	for {
		input, err := d.read(ctx)
		if err != nil {
			return err
		}
		if strings.HasSuffix(input, keyEnter) { // and what came before it is dropped
			d.vanished = time.Time{}
			d.print("\n")
			return nil
		}
	}
}

func (d *desk) mark(id string, skipped bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen[id] = skipped
}
