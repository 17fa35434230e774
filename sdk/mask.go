package sdk

import (
	"strings"

	"github.com/errand/errand/internal/secret"
)

// Mask replaces each secret in text with `[secret NAME]`. The host does that to
// all that a tool returns, but it finds only whole values. So a tool needs Mask
// only before it shortens text. It works only during Run.
func (c *Call) Mask(text string) string { return c.masker().Mask(text) }

// MaskPiece is like [Call.Mask], for text that was cut out of a longer one. It
// also replaces the part of a secret that a cut may have left at either end.
func (c *Call) MaskPiece(text string) string { return c.masker().MaskPiece(text) }

func (c *Call) masker() *secret.Masker {
	if c.run == nil {
		return nil
	}
	return c.run.secrets()
}

func newMasker(variables [][]byte) *secret.Masker {
	var secrets []secret.Secret
	for _, variable := range variables {
		name, value, _ := strings.Cut(string(variable), "=")
		secrets = append(secrets, secret.Secret{Name: name, Value: value})
	}
	return secret.NewMasker(secrets)
}
