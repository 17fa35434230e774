package proxy

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/errand/errand/internal/plaintext"
)

// maxLogged bounds each list of a [Log], and maxName each name in it.
const maxLogged, maxName = 100, 300

// Log lists hosts in the form that a tool's `connect` input takes: HOST for the
// ports 80 and 443, and otherwise HOST:PORT. It is safe for concurrent use.
type Log struct {
	mu               sync.Mutex
	reached, blocked []string
}

// AddReached notes a connection that was made.
func (l *Log) AddReached(host string, port int) { l.add(&l.reached, host, port) }

// AddBlocked notes a connection that was refused.
func (l *Log) AddBlocked(host string, port int) { l.add(&l.blocked, host, port) }

func (l *Log) add(list *[]string, host string, port int) {
	name := plaintext.Clip(strings.ToLower(host), maxName)
	if port != 80 && port != 443 || strings.Contains(name, ":") {
		name = net.JoinHostPort(name, strconv.Itoa(port))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(*list) < maxLogged && !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

// Take returns the hosts noted since it was last called, in the order of their first use.
func (l *Log) Take() (reached, blocked []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	reached, blocked = l.reached, l.blocked
	l.reached, l.blocked = nil, nil
	return reached, blocked
}
