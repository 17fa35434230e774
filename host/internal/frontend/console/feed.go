package console

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/errand/errand/sdk"
)

const (
	// pollInterval bounds how soon a page learns of what other hosts write.
	pollInterval  = 500 * time.Millisecond
	reattachAfter = 2 * time.Second
	// lingerTime is how long the lease outlasts its feed, so that calls go on
	// waiting while a page reloads, or one tab takes over from another.
	lingerTime = 2 * time.Second
)

// snapshot is what a page needs at all times. A changed revision or version tells it to fetch more.
type snapshot struct {
	queue
	RecordRevision string `json:"record_revision"`
	ConfigVersion  string `json:"config_version"`
	ConfigProblem  string `json:"config_problem,omitempty"`
}

type queue struct {
	// Requests are oldest first, so that a new one moves no other.
	Requests []requestSummary `json:"requests"`
	Problem  string           `json:"queue_problem,omitempty"`
}

// feed writes a snapshot as a line of JSON whenever something changes. The browser is an attached
// approver for as long as it keeps the response open.
func (s *Server) feed(w http.ResponseWriter, r *http.Request) {
	ctx, queues := r.Context(), make(chan queue)
	lease, release := context.WithCancel(s.running)
	s.tasks.Go(func() {
		s.watchQueue(lease, func(q queue) {
			select {
			case queues <- q:
			case <-ctx.Done():
			}
		})
	})
	defer func() { time.AfterFunc(s.linger, release) }()

	w.Header().Set("Content-Type", "application/x-ndjson")
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var latest snapshot
	var sent []byte
	for {
		select {
		case <-ctx.Done():
			return
		case latest.queue = <-queues:
		case <-poll.C:
			if sent == nil {
				continue // the queue is not known yet, and must not be shown as empty
			}
		}
		s.refreshSnapshot(ctx, &latest)
		line, _ := json.Marshal(latest) // strings and times always encode
		line = append(line, '\n')
		if bytes.Equal(line, sent) {
			continue
		}
		setWriteDeadline(w)
		if _, err := w.Write(line); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		sent = line
	}
}

func (s *Server) refreshSnapshot(ctx context.Context, latest *snapshot) {
	latest.ConfigVersion, latest.ConfigProblem = s.host.Config().Version, ""
	if err := s.host.ConfigProblem(); err != nil {
		latest.ConfigProblem = err.Error()
	}
	// The Activity page gets the cause of a failure when it asks for rows.
	if store, err := s.host.Record(); err == nil {
		latest.RecordRevision, _ = store.Revision(ctx)
	}
}

// watchQueue holds the approver's lease until ctx ends, through restarts of the plugin.
func (s *Server) watchQueue(ctx context.Context, show func(queue)) {
	for ctx.Err() == nil {
		err := s.host.Approvals().Watch(ctx, func(pending []sdk.ApprovalRequest) error {
			requests := each(pending, summarize)
			slices.Reverse(requests)
			show(queue{Requests: requests})
			return nil
		})
		if err != nil && ctx.Err() == nil {
			show(queue{Requests: []requestSummary{}, Problem: err.Error()})
		}
		select {
		case <-time.After(reattachAfter):
		case <-ctx.Done():
		}
	}
}
