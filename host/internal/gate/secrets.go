package gate

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk"
)

// maskedVerdict returns the verdict as it may be shown and stored.
func (c *call) maskedVerdict() policy.Verdict {
	if c.secrets == nil {
		return c.verdict
	}
	verdict := c.verdict
	verdict.Effects = slices.Clone(verdict.Effects)
	for i := range verdict.Effects {
		j := &verdict.Effects[i]
		j.Effect = c.maskEffect(j.Effect)
		j.Resolved = c.secrets.Mask(j.Resolved)
		j.Why = c.maskClipped(j.Why)
	}
	return verdict
}

func (c *call) maskEffect(effect sdk.Effect) sdk.Effect {
	effect.Words = c.maskWords(effect.Words)
	effect.Written = c.maskWords(effect.Written)
	effect.Path = c.secrets.Mask(effect.Path)
	effect.Host = c.secrets.Mask(effect.Host)
	effect.Reason = c.maskClipped(effect.Reason)
	return effect
}

// maskClipped masks text that quotes shortened parts of the input. An ellipsis
// may stand in the middle of a secret.
func (c *call) maskClipped(text string) string {
	pieces := strings.Split(c.secrets.Mask(text), plaintext.Ellipsis)
	for i := range len(pieces) - 1 {
		pieces[i] = c.secrets.MaskPiece(pieces[i])
	}
	return strings.Join(pieces, plaintext.Ellipsis)
}

func (c *call) maskWords(words []sdk.Word) []sdk.Word {
	words = slices.Clone(words)
	for i := range words {
		words[i].Text = c.secrets.Mask(words[i].Text)
		words[i].Prefix = c.secrets.Mask(words[i].Prefix)
	}
	return words
}

// maskRequest returns the request as it may be shown and stored.
func (c *call) maskRequest(ctx context.Context, request sdk.ApprovalRequest) sdk.ApprovalRequest {
	if request.Preview.Format != sdk.FormatCommand && c.writesDeniedFile(ctx) {
		// A diff would hold the file's old content. Without one, the input is shown.
		request.Preview = sdk.Preview{Title: request.Preview.Title}
	}
	if c.secrets == nil {
		return request
	}
	request.Effects = nil
	for _, j := range c.maskedVerdict().Effects {
		request.Effects = append(request.Effects, j.SDK())
	}
	request.Input = c.secrets.MaskJSON(request.Input)
	request.Preview.Title = c.secrets.Mask(request.Preview.Title)
	request.Preview.Body = c.secrets.Mask(request.Preview.Body)
	request.Exact = c.unlessSecret(request.Exact)
	request.Widened = c.unlessSecret(request.Widened)
	return request
}

// writesDeniedFile reports whether the call writes a file that it may not read.
func (c *call) writesDeniedFile(ctx context.Context) bool {
	var reads sdk.Plan
	for _, effect := range c.planned.Plan.Effects {
		if effect.Kind == sdk.KindWrite {
			reads.Effects = append(reads.Effects, sdk.Read(effect.Path))
		}
	}
	return len(reads.Effects) > 0 && c.target.Policy.Judge(ctx, c.Tool, reads).Decision == policy.Deny
}

// unlessSecret drops an offer to remember a call if that would store a secret.
func (c *call) unlessSecret(proposal *sdk.Proposal) *sdk.Proposal {
	if proposal == nil {
		return nil
	}
	if c.maskClipped(string(c.secrets.MaskJSON(proposal.Data))) != string(proposal.Data) {
		return nil
	}
	return proposal
}

// checkMarkers refuses a call that would write a secret's marker over its value,
// as happens when a model reads a file and writes it back.
func (c *call) checkMarkers() error {
	var marked []string
	for _, s := range c.secrets.Secrets() {
		if bytes.Contains(c.Input, []byte(secret.Marker(s.Name))) {
			marked = append(marked, s.Name)
		}
	}
	if len(marked) == 0 {
		return nil
	}
	for _, j := range c.verdict.Effects {
		if j.Effect.Kind != sdk.KindWrite {
			continue
		}
		for _, name := range c.secretsInFile(j.Resolved) {
			if slices.Contains(marked, name) {
				return sdk.Errorf(sdk.CodeConflict, "%s holds the value of %s, which you see as %s. Writing that marker would destroy the value, "+
					"so nothing has run. Edit the text around it, and leave the marker out of your input.", j.Effect.Path, name, secret.Marker(name))
			}
		}
	}
	return nil
}

// secretsInFile names the secrets that a file holds. A file that cannot be read
// holds none that a model has seen.
func (c *call) secretsInFile(path string) []string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, MaxInput))
	// Without its zero bytes, ASCII reads the same in UTF-16 and UTF-32.
	return c.secrets.NamesIn(bytes.ReplaceAll(content, []byte{0}, nil))
}
