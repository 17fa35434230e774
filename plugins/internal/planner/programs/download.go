package programs

import (
	"path"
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
func (c *call) download(url Arg) {
	if url.Unknown {
		c.unanalyzed("%s names a file that is not known", url.Text)
		return
	}
	if address, _, _ := strings.Cut(url.Text, "?"); strings.Contains(address, "/") {
		c.Add(sdk.Write(c.join(path.Base(address))))
	}
}

func planCurl(c *call) {
	c.writeOutputs()
	for _, url := range append(c.values(include), c.operands...) {
		if c.has(create) {
			c.download(url)
		}
		if strings.HasPrefix(strings.ToLower(url.Start()), "file:") {
			c.unanalyzed("%s names a file by URL", url.Text)
		}
		c.maybe(url)
	}
}

func planWget(c *call) {
	c.writeOutputs()
	if !c.has(target | query) {
		for _, url := range c.operands {
			c.download(url)
		}
	}
}
