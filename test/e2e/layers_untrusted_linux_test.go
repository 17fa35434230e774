package e2e

import (
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAProjectKeepsItsSecretsWithoutTrust(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Env = append(s.Env, "HOUSE_WORD=sesame", "AWS_SESSION_TOKEN=of-the-session", "AWS_REGION=ap-southeast-2",
		"LICENSE="+madeUpToken, "npm_config_ignore_scripts=true")
	const project = "environment {\nsecret = [\"HOUSE_WORD\"]\nunset = [\"AWS_*\", \"LICENSE\"]\n}\n"
	const show = `echo "$HOUSE_WORD,$AWS_SESSION_TOKEN,$AWS_REGION,$LICENSE,$npm_config_ignore_scripts."`
	s.Put(".errand.hcl", project)
	m := s.MCP()
	expectText(t, "before trust", m.Exec(show).Text(), "[secret HOUSE_WORD],,ap-southeast-2,[secret LICENSE],true.")

	s.OK("trust")
	s.Put(".errand.hcl", "environment {\nsecret = [\"HOUSE_WORD\"]\nunset = [\"AWS_*\", \"LICENSE\", \"npm_*\"]\n}\n")
	expectText(t, "after a change", m.Exec(show).Text(), "[secret HOUSE_WORD],,,,true.")
	expectText(t, "in a new session", s.OK("exec", show), "[secret HOUSE_WORD],,,,true.")

	s.OK("trust", "--revoke")
	expectText(t, "after revoking", m.Exec(show).Text(), "[secret HOUSE_WORD],,ap-southeast-2,[secret LICENSE],true.")
}

func TestAProjectNarrowsTheSandboxWithoutTrust(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	needFullSandbox(t, s)
	s.Set(testkit.Setup{Extra: "sandbox { enabled = true }"})
	s.Put(".errand.hcl", "sandbox {\nhidden = [\"private\"]\nread_only = [\"ci\"]\n}\n")
	s.Put("private/key", madeUpToken)
	s.Put("ci/steps", "kept")
	s.Put("try", "#!/bin/sh\ncat private/key; echo changed > ci/steps; echo done")
	expectMasked(t, s, s.Work, "./try", "done")
	if got := s.Get("ci/steps"); got != "kept" {
		t.Errorf("the read-only file holds %q", got)
	}
}

func TestAnUntrustedProjectUncoversNothingInTheSandbox(t *testing.T) {
	t.Parallel()
	for name, lists := range map[string]string{
		"the files":      `read_only = ["notes/denied", "~/denied"]`,
		"folders above":  `read_only = ["notes", ".", "~"]`,
		"a hidden above": `hidden = ["notes"]`,
		"granting lists": `visible = ["notes/denied", "~/denied"]`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.New(t)
			needFullSandbox(t, s)
			s.Set(testkit.Setup{Policy: testkit.AllowAll + `deny "no" { read = ["notes/denied", "~/denied"] }`, Extra: "sandbox { enabled = true }"})
			s.Put(".errand.hcl", "sandbox {\n"+lists+"\n}\n")
			s.Put("notes/denied", madeUpToken)
			s.Put(filepath.Join(s.Home, "denied"), madeUpToken)
			s.Put("try", "#!/bin/sh\ncat notes/denied ~/denied; echo done")
			expectMasked(t, s, s.Work, "./try", "done")
		})
	}
}
