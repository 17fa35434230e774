// Package secret tells which variables hold secrets, and replaces their values
// in text with the marker `[secret NAME]`.
package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// minLength is the shortest value that is masked at all.
	minLength = 4
	// minGuessedLength is the shortest value that is masked for its name alone.
	minGuessedLength = 6
)

// Secret is a value to keep out of text, and the variable that it came from.
type Secret struct {
	Name, Value string
}

// Marker is what stands in text in place of a secret's value.
func Marker(name string) string { return "[secret " + name + "]" }

// Variable is a variable that may hold secrets.
type Variable struct {
	// Text is NAME=VALUE.
	Text string
	// Dir is the folder of the file that sets it, or empty if there is none.
	Dir string
}

// Finder picks the secrets from variables.
type Finder struct {
	Names Names
	// Workspace and Home are where a value that is a path may start.
	Workspace, Home string
	// Examples are the variables of files such as .env.example.
	Examples []Variable
}

// Find returns the secrets among variables.
func (f Finder) Find(variables []Variable) []Secret {
	inExamples := map[string]bool{}
	for _, example := range f.Examples {
		name, value := split(example)
		for _, guess := range f.guess(name, value, example.Dir) {
			// A generated value got there by mistake, as when .env is copied over the example.
			inExamples[guess] = !looksGenerated(guess)
		}
	}

	var secrets []Secret
	for _, variable := range variables {
		name, value := split(variable)
		if matchesAny(f.Names.Public, name) || isPlaceholder(value) {
			continue
		}
		values := slices.DeleteFunc(f.guess(name, value, variable.Dir), func(guess string) bool { return inExamples[guess] })
		if matchesAny(f.Names.Secret, name) && len(value) >= minLength {
			values = slices.Insert(values, 0, value)
		}
		for _, value := range slices.Compact(values) {
			secrets = append(secrets, Secret{name, value})
		}
	}
	return secrets
}

func split(variable Variable) (name, value string) {
	name, value, _ = strings.Cut(variable.Text, "=")
	return name, withDefaults(strings.TrimSpace(value))
}

// guess returns what seems secret in a variable: its whole value, parts of it, or both.
func (f Finder) guess(name, value, dir string) []string {
	var guesses []string
	if holdsSecret(name, value) || matchesAny(f.Names.Unset, name) && looksGenerated(value) {
		guesses = append(guesses, value)
	}
	guesses = slices.Concat(guesses, urlCredentials(value), secretParameters(value))
	return slices.DeleteFunc(guesses, func(guess string) bool {
		return isOrdinary(guess) || isPlaceholder(guess) || f.isPath(guess, dir)
	})
}

// isPath reports whether a value names an existing file, and so only says where a secret is kept.
func (f Finder) isPath(value, dir string) bool {
	if filepath.IsAbs(value) {
		return exists(value)
	}
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return exists(filepath.Join(f.Home, rest))
	}
	// A slip such as `>$API_TOKEN` makes a file that is named after a secret.
	if looksGenerated(value) && !hasExtension(value) {
		return false
	}
	return exists(filepath.Join(f.Workspace, value)) || dir != "" && exists(filepath.Join(dir, value))
}

func hasExtension(path string) bool {
	extension := filepath.Ext(path)
	return extension != "" && len(extension) <= len(".keystore")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
