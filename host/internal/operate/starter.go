package operate

import (
	"context"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/confine"
)

// StarterOffer is what the starter has for a configuration under which even `ls` asks.
// It is empty once the file has a policy block.
type StarterOffer struct {
	// File is the whole starter, for a user who has no file.
	File string `json:"file,omitempty"`
	// Sandbox says that File switches the sandbox on.
	Sandbox bool `json:"sandbox,omitempty"`
	// Policy is the starter's policy block.
	Policy string `json:"policy,omitempty"`
}

// OfferStarter returns the offer that suits c.
func OfferStarter(c *config.Config) (StarterOffer, error) {
	var offer StarterOffer
	if own, _ := edit.Policy(c); own != "" {
		return offer, nil
	}
	if !c.Exists {
		offer.Sandbox = confine.Available() == nil
		offer.File = string(config.Starter(offer.Sandbox))
	}
	starter, err := config.Parse(c.Path, config.Starter(false))
	if err != nil {
		return offer, err
	}
	offer.Policy, _ = edit.Policy(starter)
	return offer, nil
}

// WriteStarter creates the file from the starter. It fails with [edit.ErrChanged] if there is a file.
func (e Editor) WriteStarter(ctx context.Context, sandbox, commands bool) (*edit.Draft, error) {
	e.Expect = config.NoFile
	changes := []edit.Change{edit.Replace(config.Starter(sandbox))}
	if commands {
		changes = append(changes, edit.Set("execution.enabled", "true"))
	}
	return e.Commit(ctx, changes...)
}
