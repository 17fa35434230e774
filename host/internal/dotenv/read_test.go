package dotenv

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestReadTakesTheVariablesThatAScriptSpellsOut(t *testing.T) {
	dir := t.TempDir()
	file := Read(write(t, filepath.Join(dir, ".envrc"), `export A=1 B="two \$words"; C='it\$'
# export OLD=was-here
export D=$(pass show d)
dotenv_if_exists "my values"
[ -f local.sh ] && . $PWD/local.sh
source "$UNKNOWN/other"
`))
	if want := []string{"A=1", `B=two \$words`, "B=two $words", `C=it\$`, "OLD=was-here", "D=$(pass show d)"}; !slices.Equal(file.Variables, want) {
		t.Errorf("the variables are %q", file.Variables)
	}
	if want := []string{filepath.Join(dir, ".env"), filepath.Join(dir, "my values"), filepath.Join(dir, "local.sh")}; !slices.Equal(file.loads, want) {
		t.Errorf("it loads %q", file.loads)
	}
}

func TestReadTakesURLsAndHeadersFromGitsSettings(t *testing.T) {
	file := Read(write(t, filepath.Join(t.TempDir(), ".gitconfig"), `[url "https://one@git.example/"]
	insteadOf = short:
[http]
	proxy = http://jo:two@proxy.example # at work
	extraheader = "AUTHORIZATION: basic three"
	extraheader = Authorization:Bearer four # expires in May
	extraheader = Authorization: five
[alias]
	me = "!curl -H \"Authorization: token six\" --silent"
`))
	want := []string{
		"GIT_URL=https://one@git.example/", "GIT_URL=http://jo:two@proxy.example",
		"GIT_AUTH=three", "GIT_AUTH=four", "GIT_AUTH=five", "GIT_AUTH=six",
	}
	if !slices.Equal(file.Variables, want) {
		t.Errorf("got %q", file.Variables)
	}
}

func TestScriptsThatLoadEachOtherAreReadOnce(t *testing.T) {
	workspace := t.TempDir()
	write(t, filepath.Join(workspace, ".envrc"), "A=1\nsource_env other.sh\n")
	write(t, filepath.Join(workspace, "other.sh"), "B=2\nsource .envrc\nsource other.sh\n")
	var got []string
	for _, file := range Follow(workspace, t.TempDir(), t.TempDir()).Changed() {
		if filepath.Dir(file.Path) == workspace {
			got = append(got, file.Variables...)
		}
	}
	if !slices.Equal(got, []string{"A=1", "B=2"}) {
		t.Errorf("got %q", got)
	}
}
