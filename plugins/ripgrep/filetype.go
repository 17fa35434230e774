package ripgrep

import (
	"cmp"
	"slices"
	"strings"
)

// typeAliases are the usual names of file types that some version of rg lacks.
var typeAliases = map[string]string{
	"python": "py", "javascript": "js", "node": "js", "typescript": "ts", "golang": "go", "rs": "rust",
	"rb": "ruby", "kt": "kotlin", "c++": "cpp", "cc": "cpp", "cxx": "cpp", "c#": "csharp", "yml": "yaml",
	"bash": "sh", "shell": "sh", "text": "txt", "makefile": "make", "dockerfile": "docker", "terraform": "tf",
	"proto": "protobuf", "hs": "haskell", "ex": "elixir", "pl": "perl", "powershell": "ps", "objective-c": "objc",
}

// extensionTypes are taken as types that select just that extension.
var extensionTypes = []string{"tsx", "jsx", "mjs", "cjs", "mts", "scss", "hpp", "vue", "svelte", "astro", "mdx", "hcl", "ini", "ipynb"}

// typeArgs returns the arguments that select a file type.
func typeArgs(name string) []string {
	name = strings.ToLower(strings.TrimLeft(name, "*."))
	if slices.Contains(extensionTypes, name) {
		return []string{"--type-add=" + name + ":*." + name, "--type=" + name}
	}
	return []string{"--type=" + cmp.Or(typeAliases[name], name)}
}
