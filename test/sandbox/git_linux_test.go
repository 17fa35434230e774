package sandbox

import (
	"fmt"
	"testing"
)

// notes runs a command as it is written, and returns the notes of its result.
func (m *machine) notes(command string) string {
	m.Helper()
	return fmt.Sprint(m.host.Exec(command).Fields["notes"])
}

func TestSwitchingBranchesUpdatesEditorFilesThatRunNoCode(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; git commit -q --allow-empty -m none; git switch -qc one; mkdir -p .vscode .cursor/rules
		echo 1 | tee .vscode/extensions.json .cursor/rules/style.mdc; git add .; git commit -qm one
		git switch -qc two; echo 2 | tee .vscode/extensions.json .cursor/rules/style.mdc; git commit -qam two`)
	m.startWithStarter()
	for _, branch := range []string{"one", "main", "two"} {
		m.want(m.works("git switch -q "+branch+" 2>&1; git status --porcelain"), "")
	}
	m.fails("touch .vscode/tasks.json", "touch .cursor/hooks.json", "mkdir .claude", "mkdir d; touch d/tasks.json; rm -r .vscode; mv d .vscode")
}

func TestAResultSaysHowToFinishWhatGitCouldNotUpdate(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; mkdir .claude; echo 1 | tee .mcp.json .claude/a; git add .; git commit -qm one
		git switch -qc file; echo 2 >.mcp.json; git commit -qam file
		git switch -qc folder main; echo 2 >.claude/b; git add .; git commit -qm folder; git switch -q main`)
	m.startWithStarter()
	for _, command := range []string{"git switch file", "git switch -q folder 2>&1 | tail", "git merge file"} {
		m.wantIn(m.notes(command), "only partly updated", "`git restore` those files", "unsandboxed: true")
		m.want(m.outside("git restore .mcp.json .claude; git status --porcelain; git switch -q main"), "")
	}
}

func TestAResultSaysThatGitRecordedNoUpstream(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; git commit -q --allow-empty -m one; git init -q --bare $R/origin; git remote add origin $R/origin; git push -q origin main:topic`)
	m.startWithStarter()
	for _, command := range []string{"git switch topic", "git branch -m renamed"} {
		m.wantIn(m.notes(command), "that took effect", "no upstream was recorded")
	}
	m.wantIn(m.notes(opaque("git config a.b c")), "Git saved no setting", "unsandboxed: true")
	m.want(m.outside("git status -sb"), "## renamed\n")
	m.wantIn(m.works("git switch -q main; git branch -d renamed"), "Deleted branch renamed")
}
