package approvals

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// callerLeft is the SQL condition that no call waits for a row of requests.
const callerLeft = `NOT EXISTS (SELECT 1 FROM waiters WHERE waiters.request = requests.id)`

// List implements [sdk.Queue].
func (q *queue) List(context.Context) (requests []sdk.ApprovalRequest, err error) {
	if q.unused() {
		return nil, nil
	}
	err = q.update(func(t *tx) { requests = requestsWhere(t, "") })
	return requests, err
}

func requestByID(t *tx, id string) (sdk.ApprovalRequest, bool) {
	if found := requestsWhere(t, `WHERE id = ?`, id); len(found) > 0 {
		return found[0], true
	}
	return sdk.ApprovalRequest{}, false
}

func requestsWhere(t *tx, where string, args ...any) (requests []sdk.ApprovalRequest) {
	var body []byte
	var session string
	var ended, left bool
	t.each(into{&body, &session, &ended, &left}, func() {
		var stored pluginv1.ApprovalRequest
		if err := proto.Unmarshal(body, &stored); err != nil {
			t.fail(fmt.Errorf("a request is damaged: %w", err))
		}
		request := convert.ApprovalRequestFromProto(&stored)
		request.SessionID, request.SessionEnded = session, ended
		request.CallerLeft = left
		requests = append(requests, request)
	}, `SELECT body, session, owner IS NULL, `+callerLeft+` FROM requests JOIN bodies ON request = id `+where+` ORDER BY seq DESC`, args...)
	return requests
}
