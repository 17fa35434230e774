package pattern

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// Localhost is the name of this machine's loopback. Its usual addresses,
// 127.0.0.1 and ::1, are read as this name, so that one rule covers all three.
const Localhost = "localhost"

// The limits of DNS, in bytes.
const (
	maxHostName = 253
	maxLabel    = 63
)

// hostNames maps a name as resolvers do. It lets underscores through, which real hosts have.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// Endpoint is where a connection goes, in the one spelling that rules compare.
type Endpoint struct {
	// Host is a lower-case ASCII name with no final dot, or an address with no brackets.
	Host string
	// Port is 0 for both 80 and 443.
	Port int
}

// ParseEndpoint reads HOST or HOST:PORT.
func ParseEndpoint(text string) (Endpoint, error) {
	host, port, err := splitPort(text)
	if err != nil {
		return Endpoint{}, err
	}
	var e Endpoint
	e.Port, err = parsePort(port)
	if err != nil {
		return Endpoint{}, err
	}
	e.Host, err = parseHostName(host)
	if err != nil {
		return Endpoint{}, err
	}
	return e, nil
}

// String returns the text that [ParseEndpoint] reads as e. As a pattern, it allows only e.
func (e Endpoint) String() string {
	if e.Port == 0 {
		return e.Host
	}
	return net.JoinHostPort(e.Host, strconv.Itoa(e.Port))
}

// Ports returns the ports that e stands for.
func (e Endpoint) Ports() []int {
	if e.Port == 0 {
		return []int{80, 443}
	}
	return []int{e.Port}
}

// Includes reports whether e stands for all that other does.
func (e Endpoint) Includes(other Endpoint) bool {
	return e == other || e.Host == other.Host && slices.Contains(e.Ports(), other.Port)
}

// splitPort returns an empty port if text has none.
func splitPort(text string) (host, port string, err error) {
	if err := checkSource(text); err != nil {
		return "", "", err
	}
	switch {
	case strings.ContainsAny(text, "/@"):
		return "", "", errors.New("it is not a host alone; leave out the scheme, the user and the path")
	case text[0] == '[' && strings.HasSuffix(text, "]") && strings.Contains(text, ":"):
		return text[1 : len(text)-1], "", nil
	case text[0] != '[' && strings.Count(text, ":") != 1:
		return text, "", nil
	}
	host, port, err = net.SplitHostPort(text)
	if err != nil || port == "" {
		return "", "", errors.New("it is neither HOST nor HOST:PORT")
	}
	return host, port, nil
}

func parsePort(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("its port is not a number from 1 to 65535")
	}
	return int(port), nil
}

// parseHostName returns the one spelling of a name or an address.
func parseHostName(host string) (string, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return AddressName(addr), nil
	}
	name, err := hostNames.ToASCII(host)
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	if err != nil || !utf8.ValidString(host) || len(name) > maxHostName || slices.ContainsFunc(labels, invalidLabel) {
		return "", errors.New("it is neither a host name nor an address")
	}
	// Resolvers read 127.1, 2130706433 and 0x7f000001 as addresses, which would
	// give an address spellings that no rule knows.
	last := labels[len(labels)-1]
	if strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x") {
		return "", errors.New("it ends in a number, but is no address in the usual form, such as 192.0.2.1")
	}
	return name, nil
}

func invalidLabel(label string) bool {
	return label == "" || len(label) > maxLabel || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
}

// AddressName returns an address as the Host of an [Endpoint].
func AddressName(addr netip.Addr) string {
	addr = addr.Unmap().WithZone("")
	// A connection to the unspecified address arrives at the loopback.
	if addr.IsUnspecified() || addr == netip.IPv6Loopback() || addr == netip.AddrFrom4([4]byte{127, 0, 0, 1}) {
		return Localhost
	}
	return addr.String()
}

// Host matches the endpoints of connections.
type Host struct {
	// exact has an empty Host if the pattern has a wildcard for it.
	exact Endpoint
	// suffix is what a name ends in: ".example.com" for *.example.com, and empty for a lone star.
	suffix  string
	anyPort bool
}

// ParseHost reads HOST, *.DOMAIN or *, each with an optional :PORT or :*.
func ParseHost(source string) (Host, error) {
	host, port, err := splitPort(source)
	if err != nil {
		return Host{}, err
	}
	h := Host{anyPort: port == "*"}
	if !h.anyPort {
		h.exact.Port, err = parsePort(port)
		if err != nil {
			return Host{}, err
		}
	}
	if host == "*" {
		return h, nil
	}
	name, isDomain := strings.CutPrefix(host, "*.")
	if strings.Contains(name, "*") {
		return Host{}, errors.New("a * stands alone, or for the whole start of a name, as in *.example.com")
	}
	if _, err := netip.ParseAddr(name); err == nil && isDomain {
		return Host{}, errors.New("a * stands for the start of a name, not of an address")
	}
	name, err = parseHostName(name)
	if err != nil {
		return Host{}, err
	}
	if isDomain {
		h.suffix = "." + name
	} else {
		h.exact.Host = name
	}
	return h, nil
}

// Exact returns the endpoint that h spells out, if it has no wildcard.
func (h Host) Exact() (Endpoint, bool) { return h.exact, h.NamesHost() && !h.anyPort }

// NamesHost reports whether h spells out its host.
func (h Host) NamesHost() bool { return h.exact.Host != "" }

// Match reports whether h, in an allow rule, matches a port of an [Endpoint]'s Host.
func (h Host) Match(host string, port int) bool {
	return h.matchName(host) && (h.anyPort || slices.Contains(h.exact.Ports(), port))
}

// MatchWidely is [Host.Match] for a deny or ask rule. A pattern with no port
// then takes in every port, and localhost every loopback address.
func (h Host) MatchWidely(host string, port int) bool {
	if h.exact.Port != 0 && h.exact.Port != port {
		return false
	}
	return h.matchName(host) || h.exact.Host == Localhost && isLoopback(host)
}

func (h Host) matchName(host string) bool {
	if h.NamesHost() {
		return host == h.exact.Host
	}
	return strings.HasSuffix(host, h.suffix)
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.HasSuffix(host, "."+Localhost)
}

// Covers reports whether h certainly matches all that other does, in rules of the same kind.
func (h Host) Covers(other Host) bool {
	samePorts := h.anyPort || !other.anyPort && (h.exact.Port == other.exact.Port || slices.Contains(h.exact.Ports(), other.exact.Port))
	if other.NamesHost() {
		return samePorts && h.matchName(other.exact.Host)
	}
	return samePorts && !h.NamesHost() && strings.HasSuffix(other.suffix, h.suffix)
}
