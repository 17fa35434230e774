package lsp

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/errand/errand/plugins/lsp/internal/client"
)

// language is a kind of source file, and the server for it.
type language struct {
	name       string
	extensions []string
	// rootFiles mark the top of a project. An earlier one counts before a later one that is nearer.
	rootFiles []string
	program
}

// program is a language server, and what must be known to get true answers from it.
type program struct {
	command []string
	// install is the command that installs it.
	install string
	options client.Options
	// restartOn are patterns below a project's top. The server starts again when
	// a match has changed, since it would notice that late or never. A bare
	// name also counts further down, where the members of a workspace have theirs.
	restartOn []string
	// sourceLists are the files that tell it a project's sources. If it has some
	// and a project has none, it knows only the files that it is given.
	sourceLists []string
}

var standardLanguages = []language{
	{
		name: "go", extensions: []string{".go"}, rootFiles: []string{"go.work", "go.mod"},
		program: program{
			command: []string{"gopls", "serve"},
			install: "go install golang.org/x/tools/gopls@latest",
			options: client.Options{InitializationOptions: map[string]any{
				"pullDiagnostics": true, "symbolScope": "workspace", "symbolMatcher": "caseInsensitive", "linksInHover": false,
			}},
			restartOn: []string{"go.sum", "go.work.sum", "vendor/modules.txt"},
		},
	},
	{
		name:       "typescript",
		extensions: []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"},
		rootFiles:  []string{"tsconfig.json", "jsconfig.json", "package.json"},
		program: program{
			command: []string{"typescript-language-server", "--stdio"},
			install: "npm install -g typescript-language-server typescript@6",
			options: client.Options{InitializationOptions: map[string]any{
				"disableAutomaticTypingAcquisition": true,
				// While a project loads, a second server would answer from one file alone.
				"tsserver": map[string]any{"useSyntaxServer": "never"},
			}},
			restartOn:   []string{"[tj]sconfig*.json", "package.json", "node_modules/.package-lock.json", "node_modules/.modules.yaml", "yarn.lock"},
			sourceLists: []string{"tsconfig.json", "jsconfig.json"},
		},
	},
	{
		name: "python", extensions: []string{".py", ".pyi"},
		rootFiles: []string{"pyrightconfig.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"},
		program: program{
			command:   []string{"pyright-langserver", "--stdio"},
			install:   "npm install -g pyright",
			options:   client.Options{ReadyMessage: regexp.MustCompile(`^(Found \d+|No) source file`)},
			restartOn: []string{"pyrightconfig.json", "pyproject.toml", ".venv/lib/*/site-packages", "venv/lib/*/site-packages"},
		},
	},
	{
		name: "rust", extensions: []string{".rs"}, rootFiles: []string{"Cargo.lock", "Cargo.toml"},
		program: program{
			command:   []string{"rust-analyzer"},
			install:   "rustup component add rust-analyzer rust-src",
			options:   client.Options{ReportsStatus: true},
			restartOn: []string{"Cargo.toml"},
		},
	},
}

func (l language) isSource(path string) bool {
	return slices.Contains(l.extensions, filepath.Ext(path))
}

// isSetup reports whether a change to a file of this name starts the server again.
func (l language) isSetup(name string) bool {
	return slices.ContainsFunc(l.restartOn, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, name) // the patterns are well formed
		return matches
	})
}

// languageIDs has the protocol's names for files, where a server serves several languages.
var languageIDs = map[string]string{
	".tsx": "typescriptreact", ".jsx": "javascriptreact", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript",
	".c": "c", ".cc": "cpp", ".cpp": "cpp", ".hpp": "cpp",
}

func (l language) id(path string) string { return cmp.Or(languageIDs[filepath.Ext(path)], l.name) }
