// Package secret tells which variables hold secrets, and replaces their values
// in text with the marker `[secret NAME]`.
package secret

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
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

// Names are the operator's corrections to the built-in idea of a secret's name.
// Each is a list of patterns as for [path.Match].
type Names struct {
	Secret, Public []string
}

// Find returns the secrets among variables, each of which is NAME=VALUE.
func Find(variables []string, names Names) []Secret {
	var secrets []Secret
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if matchesAny(names.Public, name) {
			continue
		}
		value = strings.TrimSpace(value)
		named := matchesAny(names.Secret, name) && len(value) >= minLength
		guessed := soundsSecret(name) && !isOrdinary(value)
		if named || guessed {
			secrets = append(secrets, Secret{name, value})
		}
		for _, password := range urlPasswords(value) {
			if !isOrdinary(password) {
				secrets = append(secrets, Secret{name, password})
			}
		}
	}
	return secrets
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the configuration refuses a malformed pattern
		return matched
	})
}

// The words by which a name says that its value is a secret.
var (
	secretAnywhere = []string{"SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "API_KEY", "APIKEY", "PRIVATE_KEY"}
	secretAtEnd    = []string{"TOKEN", "_KEY", "_PASS", "_PWD", "_PAT", "_AUTH", "_COOKIE", "_SALT"}
	// After TOKEN these describe the token, as in TOKEN_URL, and do not hold it.
	aboutToken = []string{"URL", "URI", "ENDPOINT", "FILE", "PATH", "DIR", "NAME", "ID", "TYPE", "HEADER", "ISSUER", "AUDIENCE"}
)

func soundsSecret(name string) bool {
	name = strings.ToUpper(name)
	if slices.ContainsFunc(secretAnywhere, func(word string) bool { return strings.Contains(name, word) }) {
		return true
	}
	if strings.Contains(name, "PUBLIC_KEY") || strings.Contains(name, "PUBLISHABLE") {
		return false
	}
	if slices.ContainsFunc(secretAtEnd, func(word string) bool { return strings.HasSuffix("_"+name, word) }) {
		return name != "PWD"
	}
	words := strings.Split(name, "_")
	return slices.Contains(words, "TOKEN") && !slices.Contains(aboutToken, words[len(words)-1])
}

// isOrdinary reports whether a value could turn up in text by chance. Masking
// such a value would garble unrelated text, and so give it away.
func isOrdinary(value string) bool {
	const longestWord, longestNumber = 13, 9
	switch {
	case len(value) < minGuessedLength:
		return true
	case strings.Trim(value, "0123456789") == "":
		return len(value) <= longestNumber
	case filepath.IsAbs(value):
		_, err := os.Stat(value)
		return err == nil // it says where a secret is kept
	}
	return len(value) <= longestWord && isWord(value)
}

// isWord reports whether value looks like a word or two: letters in an
// ordinary case, of which no five in a row are consonants.
func isWord(value string) bool {
	lower := strings.ToLower(value)
	if value[1:] != lower[1:] && value != strings.ToUpper(value) {
		return false
	}
	consonants := 0
	for _, c := range lower {
		switch {
		case strings.ContainsRune("aeiouy-_ ", c):
			consonants = 0
		case c < 'a' || c > 'z' || consonants == 4:
			return false
		default:
			consonants++
		}
	}
	return true
}

// userInfo finds `://user:password@`. Real passwords often hold characters that
// a URL should have escaped, for which net/url refuses the whole.
var userInfo = regexp.MustCompile(`://[^\s:/@]*:(\S+)@`)

// urlPasswords returns the password of each URL in value, as written and decoded.
func urlPasswords(value string) []string {
	var passwords []string
	for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
		match := userInfo.FindStringSubmatch(field)
		if match == nil || isPortAndPath(match[1]) {
			continue
		}
		passwords = append(passwords, match[1])
		decoded, err := url.PathUnescape(match[1])
		if err == nil && decoded != match[1] {
			passwords = append(passwords, decoded)
		}
	}
	return passwords
}

// isPortAndPath tells `://host:8080/a@b` from a URL with a password.
func isPortAndPath(text string) bool {
	port, _, hasPath := strings.Cut(text, "/")
	return hasPath && port != "" && strings.Trim(port, "0123456789") == ""
}
