package policy_test

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/decode"
)

func init() {
	policy.DecodeForTest = func(body, home string) (*policy.Policy, hcl.Diagnostics) {
		block := hclblock.Parse("config.hcl", []byte(body), home)
		p := decode.Policy(block)
		return p, block.Finish()
	}
}
