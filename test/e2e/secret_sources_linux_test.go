package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// underStarter returns a machine with the starter configuration and no sandbox.
func underStarter(t *testing.T) *testkit.Scratch {
	t.Helper()
	s := testkit.NewIn(t, awayFromTmp)
	useStarter(t, s, "--no-sandbox")
	return s
}

// gitAsOperator runs git commands in a folder, without errand.
func gitAsOperator(t *testing.T, s *testkit.Scratch, dir string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		cmd := exec.Command("git", strings.Fields("-c user.name=n -c user.email=n@example.invalid "+command)...)
		cmd.Dir = dir
		cmd.Env = s.Env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", command, err, output)
		}
	}
}

// expectMasked runs a command, which must print the markers and no part of the token.
func expectMasked(t *testing.T, s *testkit.Scratch, workspace, command string, markers ...string) {
	t.Helper()
	output := s.OK("--workspace", workspace, "exec", command)
	expectText(t, command, output, markers...)
	expectNoPartOfToken(t, command, output)
}

func TestTheHookKnowsTheSecretsOfAnEnvrc(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"exported":            {".envrc": "export DEPLOY_TOKEN=" + madeUpToken + "\n"},
		"among others":        {".envrc": "if true; then export STAGE=dev DEPLOY_TOKEN=" + madeUpToken + " PORT=1; fi\n"},
		"above the workspace": {"../.envrc": "export DEPLOY_TOKEN='" + madeUpToken + "'\n"},
		"in a loaded file":    {".envrc": "dotenv_if_exists config/values\n", "config/values": "DEPLOY_TOKEN=" + madeUpToken + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := underStarter(t)
			for path, content := range files {
				s.Put(path, content)
			}
			s.Put("deploy.log", "sent "+madeUpToken+"\n")
			s.Put("notes.txt", "STAGE=dev\n")
			wantHookAnswers(t, s,
				hookCase{"Read", atPath("deploy.log"), "deny denied: " + s.Path("deploy.log") + " holds the value of DEPLOY_TOKEN"},
				hookCase{"Read", atPath("notes.txt"), "allow"},
			)
		})
	}
}

func TestTheSecretsOfAReadableDotenvFileAreMasked(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"prod.env", ".flaskenv", ".envrc", ".envrc.local"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := underStarter(t)
			s.Put(name, "PORT=8080\nAPI_TOKEN="+madeUpToken+"\n")
			expectMasked(t, s, s.Work, "cat "+name, "PORT=8080\nAPI_TOKEN=[secret API_TOKEN]\n")
			wantHookAnswers(t, s, hookCase{"Read", atPath(name), "deny"})
		})
	}
}

func TestTheStarterDeniesAndMasksDevVars(t *testing.T) {
	t.Parallel()
	s := underStarter(t)
	s.Put(".dev.vars.staging", "API_TOKEN="+madeUpToken+"\n")
	s.Put("worker.log", madeUpToken)
	expectMasked(t, s, s.Work, "cat worker.log", "[secret API_TOKEN]")
	wantHookAnswers(t, s, hookCase{"Read", atPath(".dev.vars"), "deny"}, hookCase{"Read", atPath(".dev.vars.example"), "allow"})
}

func TestGitShowsNoSecretFromAboveTheWorkspace(t *testing.T) {
	t.Parallel()
	s := underStarter(t)
	s.Put(".env", "")
	s.Put("api/.env", "")
	s.Put("web/app.js", "")
	gitAsOperator(t, s, s.Work, "init", "add .", "commit -m one")
	s.Put(".env", "TOP_TOKEN="+madeUpToken+"\n")
	s.Put("api/.env", "API_TOKEN=b"+madeUpToken+"\n")
	expectMasked(t, s, s.Path("web"), "git diff", "[secret TOP_TOKEN]", "[secret API_TOKEN]")
}

func TestAHomeFolderThatIsARepositoryIsNotSearched(t *testing.T) {
	t.Parallel()
	s := underStarter(t)
	dotenv := s.Put(filepath.Join(s.Home, ".env"), "")
	gitAsOperator(t, s, s.Home, "init", "add .env", "commit -m one")
	s.Put(dotenv, "HOME_TOKEN="+madeUpToken+"\n")
	s.Put(filepath.Join(s.Home, "other/.env"), "OTHER_TOKEN=of-another-project\n")
	notes := filepath.Dir(s.Put(filepath.Join(s.Home, "notes/today"), "of-another-project"))
	expectMasked(t, s, notes, "git diff; cat today", "[secret HOME_TOKEN]", "of-another-project")
}

func TestTheCredentialsOfGitRemotesAreMasked(t *testing.T) {
	t.Parallel()
	s := underStarter(t)
	linked := filepath.Join(s.Root, "linked")
	gitAsOperator(t, s, s.Work, "init", "commit --allow-empty -m one", "worktree add "+linked,
		"remote add token https://"+madeUpToken+"@git.example/a.git",
		"remote add password https://jo:b"+madeUpToken+"@git.example/b.git",
		"remote add rewritten short:c.git",
		"config --global url.https://c"+madeUpToken+"@git.example/.insteadOf short:")
	for _, workspace := range []string{s.Work, linked} {
		expectMasked(t, s, workspace, "git remote -v", "https://[secret GIT_URL]@git.example/a.git",
			"https://jo:[secret GIT_URL]@git.example/b.git", "https://[secret GIT_URL]@git.example/c.git")
	}
}

func TestACredentialInsideAValueIsMasked(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{
		"JDBC":              "jdbc:postgresql://db/app?user=app&password=" + madeUpToken + "&ssl=true",
		"STORAGE":           "AccountName=app;AccountKey=" + madeUpToken + "==;EndpointSuffix=example",
		"SLACK_WEBHOOK_URL": "https://hooks.example/services/" + madeUpToken,
		"STRIPE_KEY_LIVE":   madeUpToken,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := underStarter(t)
			s.Put(".env", name+"="+value+"\n")
			s.Put("app.log", "using "+value+"\n")
			expectMasked(t, s, s.Work, "cat app.log", "[secret "+name+"]")
		})
	}
}

func TestWhatIsNoSecretLeavesOrdinaryFilesAlone(t *testing.T) {
	t.Parallel()
	s := underStarter(t)
	s.Put("api/.env.example", "JWT_SECRET=change-me-in-production\n")
	s.Put("api/keys/service.json", "{}")
	s.Put("api/.env", `JWT_SECRET=change-me-in-production
DATABASE_URL=postgres://app:${DB_PASSWORD}@db/app
PASSWORD_RESET_URL=https://app.example/reset
GOOGLE_APPLICATION_CREDENTIALS=keys/service.json
`)
	const text = "change-me-in-production ${DB_PASSWORD} https://app.example/reset keys/service.json\n"
	s.Put("compose.yml", text)
	expectMasked(t, s, s.Work, "cat compose.yml", text)
	wantHookAnswers(t, s, hookCase{"Edit", atPath("compose.yml"), "allow"})
}

func TestACopyIntoTheExampleFileUnmasksNothing(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put(".env", "API_TOKEN="+madeUpToken+"\nDB_PASSWORD=Summer-2031\n")
	m := s.MCP()
	expectText(t, "the same session", m.Exec("cp .env .env.example; cat .env.example").Text(), "[secret API_TOKEN]", "[secret DB_PASSWORD]")
	expectMasked(t, s, s.Work, "cat .env.example", "[secret API_TOKEN]")
}
