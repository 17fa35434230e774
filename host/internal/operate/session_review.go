package operate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// SessionReview is what the record says of one session. [Diff] has its changes.
type SessionReview struct {
	record.Session
	// Latest are its latest calls, and Problems the latest that were refused or
	// failed. The newest is first.
	Latest, Problems []record.Row
	// ChangedFiles counts the paths that each call changed, by call ID.
	ChangedFiles map[string]int
	// Hosts are in the order of their names.
	Hosts []HostContact
}

// HostContact is a host on the network, and how far a session got with it.
type HostContact struct {
	Host string `json:"host"`
	// State is "reached" if the sandbox let a connection through, "allowed" if a call
	// that ran named the host and the sandbox saw no connection, or "refused".
	State string `json:"state"`
}

// ReviewSession sums up a session, with at most limit calls in each list.
func ReviewSession(ctx context.Context, host *app.Host, id string, limit int) (SessionReview, error) {
	store, err := host.Record()
	if err != nil {
		return SessionReview{}, err
	}
	filter, err := store.Narrow(ctx, record.Filter{Session: id})
	if err != nil {
		return SessionReview{}, err
	}
	review := SessionReview{ChangedFiles: map[string]int{}}
	contacts := map[HostContact]bool{}
	err = store.Each(ctx, filter, func(row record.Row) error {
		review.add(row, limit)
		addContacts(contacts, row)
		return nil
	})
	if err != nil {
		return SessionReview{}, err
	}
	if review.Calls == 0 {
		return SessionReview{}, sdk.Errorf(sdk.CodeNotFound, "the record has no calls of a session %.80q; they may have been pruned", id)
	}
	review.Hosts = sortContacts(contacts)

	// The rest of the review is of use without the history, whose faults Diff reports.
	changes, _ := host.History().Changes(ctx, sdk.Selection{SessionID: id})
	for _, change := range changes {
		review.ChangedFiles[change.CallID]++
	}
	return review, nil
}

// add takes rows newest first.
func (r *SessionReview) add(row record.Row, limit int) {
	if r.Calls == 0 {
		r.Session = record.Session{ID: row.Session, Client: row.Client, Agent: row.Agent, Workspace: row.Workspace, LastCall: row.Time}
	}
	r.Started = row.Time
	r.Calls++
	if len(r.Latest) < limit {
		r.Latest = append(r.Latest, row)
	}
	switch {
	case row.State == record.Refused:
		r.Refused++
	case row.Failed():
		r.Failed++
	default:
		return
	}
	if len(r.Problems) < limit {
		r.Problems = append(r.Problems, row)
	}
}

func addContacts(contacts map[HostContact]bool, row record.Row) {
	for _, judged := range row.Effects {
		switch {
		case judged.Effect.Kind != string(sdk.KindConnect):
		case row.State != record.Refused:
			contacts[HostContact{judged.Effect.Host, "allowed"}] = true
		case row.Denied() && judged.Decision != "allow":
			contacts[HostContact{judged.Effect.Host, "refused"}] = true
		}
	}
	// Most results, file contents above all, need not be parsed.
	if !bytes.Contains(row.Result, []byte(`ed_hosts"`)) {
		return
	}
	var result struct {
		Reached []string `json:"reached_hosts"`
		Blocked []string `json:"blocked_hosts"`
	}
	_ = json.Unmarshal(row.Result, &result) // a field of another type stays empty
	for _, host := range result.Reached {
		contacts[HostContact{host, "reached"}] = true
	}
	for _, host := range result.Blocked {
		contacts[HostContact{host, "refused"}] = true
	}
}

func sortContacts(contacts map[HostContact]bool) []HostContact {
	maps.DeleteFunc(contacts, func(c HostContact, _ bool) bool {
		return c.State == "allowed" && contacts[HostContact{c.Host, "reached"}]
	})
	return slices.SortedFunc(maps.Keys(contacts), func(a, b HostContact) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.State, b.State))
	})
}
