package generate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// toolchain is the build and test commands that go with some marker files.
type toolchain struct {
	name    string
	markers []string
	run     []string
}

func toolchains() []toolchain {
	const (
		scripts     = "{build,test,lint,check,typecheck,type-check,format}{,:*}"
		nodeTools   = "{tsc,jest,vitest,mocha,eslint,prettier}"
		pythonTools = "{pytest,mypy,pyright,ruff,black,flake8,tox}"
		modules     = "-m {pytest,unittest,mypy,ruff,black,py_compile}"
		venv        = "{,./}{.venv,venv}/bin/"
		targets     = "{all,build,check,fmt,lint,test,test-*}"
	)
	return []toolchain{
		{"go", []string{"go.mod", "go.work"}, []string{
			"go {build,test,vet,fmt,list,doc,env} *", "go mod {tidy,download,verify,why,graph} *", "go tool cover *",
			"{gofmt,goimports,staticcheck} *", "golangci-lint run *",
		}},
		{"node", []string{"package.json"}, []string{
			"{npm,pnpm,yarn,bun} {test,t,ls} *", "npm run", "{npm,pnpm,yarn,bun} run " + scripts + " *", "npm run {-s,--silent} " + scripts + " *",
			"{pnpm,yarn} " + scripts + " *", "{npx,pnpm,yarn} " + nodeTools + " *", "pnpm exec " + nodeTools + " *",
			"{,node_modules/.bin/,./node_modules/.bin/}" + nodeTools + " *", "node {--test,--check} *",
		}},
		{"python", []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "tox.ini"}, []string{
			pythonTools + " *", venv + pythonTools + " *", "{python,python3} " + modules + " *", venv + "{python,python3} " + modules + " *",
			"{uv,poetry} run " + pythonTools + " *", "{uv,poetry} run python " + modules + " *", "uv run {--frozen,--locked,--no-sync} " + pythonTools + " *",
			"source " + venv + "activate", "{pip,pip3} {list,show,freeze} *", "{python,python3} -m pip {list,show,freeze} *",
		}},
		{"rust", []string{"Cargo.toml"}, []string{"cargo {build,check,test,bench,clippy,fmt,doc,tree,metadata} *", "cargo nextest run *", "rustfmt *"}},
		{"maven", []string{"pom.xml"}, []string{"{mvn,./mvnw} {compile,test,package,verify}"}},
		{"gradle", []string{"build.gradle", "build.gradle.kts"}, []string{"{gradle,./gradlew} {assemble,build,check,test}"}},
		{"ruby", []string{"Gemfile"}, []string{"{rspec,rubocop} *", "bundle exec {rspec,rubocop} *", "rake test", "bundle exec rake test"}},
		{"cmake", []string{"CMakeLists.txt"}, []string{"cmake --build *", "ctest *"}},
		{"make", []string{"Makefile", "makefile", "GNUmakefile"}, []string{
			"make", "make " + targets, "make " + targets + " " + targets, "make " + targets + " [A-Z]*={0,1,true,false}",
		}},
	}
}

// Starter returns the text of a policy block that suits real work in a
// workspace, with the build and test commands of the languages found there.
func Starter(workspace string) string {
	var builds strings.Builder
	for _, t := range toolchains() {
		if slices.ContainsFunc(t.markers, func(marker string) bool {
			_, err := os.Stat(filepath.Join(workspace, marker))
			return err == nil
		}) {
			fmt.Fprintf(&builds, "  allow %q {\n    run = [\n", t.name)
			for _, run := range t.run {
				fmt.Fprintf(&builds, "      %q,\n", run)
			}
			builds.WriteString("    ]\n  }\n")
		}
	}
	if builds.Len() == 0 {
		builds.WriteString("  # allow \"build\" {\n  #   run = [\"make\", \"make test\"]\n  # }\n")
	}
	return starterHead + builds.String() + starterTail
}

const starterHead = `policy {
  # Deny wins over ask, and ask over allow. Reading in the workspace needs no rule.
  # To see why a command gets its answer: errand policy check 'COMMAND'
  default           = "ask"
  outside_workspace = "ask"
  unanalyzed        = "ask"
  presets           = ["inspect"] # ls, cat, grep, git status and the like

  allow "edit the workspace" {
    write = ["**"]
    run   = ["{mkdir,rmdir,touch,cp,mv,tee,sed} *", "chmod {+x,u+x} *"]
  }

  # A build or a test runs the workspace's own code, which can do anything
  # unless the sandbox is on.
`

const starterTail = `
  ask "files that run code" {
    write = [
      "**/.git/**",
      "**/.mcp.json",
      "**/.envrc",
      "{.claude,.codex,.cursor,.gemini,.vscode,.idea,.devcontainer}/**",
      "{.githooks,.husky,.github/workflows}/**",
      "{.pre-commit-config.yaml,.gitlab-ci.yml,.npmrc,.yarnrc.yml}",
    ]
    reason = "Other programs run what these files say."
  }

  ask "replacing credentials" {
    write  = ["**/.env", "**/.env.*"]
    except = ["**/.env.{example,sample,template}"]
    reason = "The values there may have no other copy."
  }
  deny "credentials" {
    read = [
      "**/.env",
      "**/.env.*",
      "~/{.ssh,.gnupg,.aws,.azure,.kube,.config/gcloud,.config/gh}/**",
      "~/{.netrc,.git-credentials,.npmrc,.pypirc,.docker/config.json}",
    ]
    write  = ["~/{.ssh,.gnupg,.aws}/**"]
    except = ["**/.env.{example,sample,template}"]
    reason = "Ask the operator for the value you need."
  }

  # errand policy test runs blocks like this one.
  # test "a secret cannot be piped" {
  #   command = "cat .env | head"
  #   expect  = "deny"
  # }
}
`
