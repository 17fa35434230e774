package config

import (
	"maps"
	"path"
	"strings"

	"github.com/errand/errand/host/internal/config/hclblock"
)

// Environment is the `environment` block.
type Environment struct {
	LoginShell bool
	Set        map[string]string
	// Unset holds glob patterns of variable names.
	Unset []string
	// Secret and Public are such patterns too. They add to the names whose values
	// are masked, and take names out.
	Secret, Public []string
}

func decodeEnvironment(b *hclblock.Block) Environment {
	return Environment{
		LoginShell: b.Bool("login_shell", true),
		Set:        variables(b, "set"),
		Unset:      variablePatterns(b, "unset"),
		Secret:     variablePatterns(b, "secret"),
		Public:     variablePatterns(b, "public"),
	}
}

func (e Environment) json() object {
	set := map[string]string{}
	maps.Copy(set, e.Set)
	return object{
		"login_shell": e.LoginShell,
		"set":         set,
		"unset":       array(e.Unset),
		"secret":      array(e.Secret),
		"public":      array(e.Public),
	}
}

func variables(b *hclblock.Block, setting string) map[string]string {
	entries := b.Entries(setting)
	if entries == nil {
		return nil
	}
	values := make(map[string]string, len(entries))
	for _, entry := range entries {
		name := entry.Key.Value
		if name == "" || strings.ContainsAny(name, "=\x00") {
			b.Errorf(entry.Key.Range, "Invalid variable name", "A variable's name cannot be empty, or hold = or NUL.")
		}
		values[name] = entry.Value
	}
	return values
}

// variablePatterns reads a list of variables' names, or globs of names.
func variablePatterns(b *hclblock.Block, setting string) []string {
	var patterns []string
	for _, item := range b.List(setting) {
		_, err := path.Match(item.Value, "")
		if err != nil || item.Value == "" || strings.Contains(item.Value, "=") {
			b.Errorf(item.Range, "Invalid pattern", `Each item of %s is a variable's name or a glob of names, such as "AWS_*".`, setting)
		}
		patterns = append(patterns, item.Value)
	}
	return patterns
}
