package programs

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/errand/errand/sdk"
)

func (c *call) writeOutputs() {
	for _, file := range c.values(target) {
		if !file.Is("-") {
			c.apply(roleWrite, file)
		}
	}
}

// download adds the write of the file that is named after a URL.
func (c *call) download(link Arg) {
	if link.Unknown {
		c.unanalyzed("%s names a file that is not known", link.Text)
		return
	}
	if address, _, _ := strings.Cut(link.Text, "?"); strings.Contains(address, "/") {
		c.Add(sdk.Write(c.join(path.Base(address))))
	}
}

// connect adds the connection to the host of a URL, if the start of the word
// tells it. One without a scheme gets defaultScheme.
func (c *call) connect(address Arg, defaultScheme string) {
	scheme, rest, found := strings.Cut(address.Start(), "://")
	if !found {
		scheme, rest = defaultScheme, address.Start()
	}
	end := strings.IndexAny(rest, "/?#")
	if end >= 0 {
		rest = rest[:end]
	} else if address.Unknown {
		return
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil || !isHost(parsed.Hostname()) {
		return
	}
	ports := map[string]string{"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21", "git": "9418", "ssh": "22"}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), ports[parsed.Scheme]), 10, 16)
	if err == nil && port != 0 {
		c.Add(sdk.Connect(net.JoinHostPort(parsed.Hostname(), strconv.FormatUint(port, 10))))
	}
}

func isHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || isPlainName(host) && !strings.ContainsAny(host, "+,:") && !strings.Contains(host, "..")
}

func planCurl(c *call) {
	c.writeOutputs()
	for _, link := range append(c.values(include), c.operands...) {
		if c.has(create) {
			c.download(link)
		}
		if strings.HasPrefix(strings.ToLower(link.Start()), "file:") {
			c.unanalyzed("%s names a file by URL", link.Text)
		}
		c.maybe(link)
		c.connect(link, "http")
	}
}

func planWget(c *call) {
	c.writeOutputs()
	for _, link := range c.operands {
		if !c.has(target | query) {
			c.download(link)
		}
		c.connect(link, "http")
	}
}
