package confine

import (
	"testing"
	"time"
)

func TestAQueryThatTimesOutIsTriedAgain(t *testing.T) {
	t.Parallel()
	var r registries
	runs := 0
	countHosts := func(query string, timeout time.Duration) int {
		answer := r.answerTo(query, func() (string, bool) {
			runs++
			return runQuery(query, nil, timeout)
		})
		return len(answer())
	}

	const query = "echo https://packages.example/"
	late, again, kept := countHosts(query, 0), countHosts(query, time.Minute), countHosts(query, 0)
	if late != 0 || again != 1 || kept != 1 || runs != 2 {
		t.Errorf("got %d, %d and %d hosts from %d runs", late, again, kept, runs)
	}

	runs = 0
	for range maxQueryTries + 2 {
		countHosts("exec sleep 600", 10*time.Millisecond)
	}
	if runs != maxQueryTries {
		t.Errorf("a tool that hangs was run %d times", runs)
	}
}
