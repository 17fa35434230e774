package secret

import (
	"path"
	"slices"
	"strings"
)

// Names are the operator's corrections to the built-in idea of a secret's name.
// Each is a list of patterns as for [path.Match].
type Names struct {
	Secret, Public []string
	// Unset are kept from commands. Such a list also catches plain settings, as
	// "AWS_*" does AWS_REGION, so only values that look generated count.
	Unset []string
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
	secretAtEnd    = []string{"TOKEN", "_KEY", "_PASS", "_PWD", "_PW", "_PAT", "_AUTH", "_COOKIE", "_SALT"}
	secretWords    = []string{"TOKEN", "PASS"}
	// These are also in the names of plain settings, such as CACHE_KEY_PREFIX.
	doubtfulWords = []string{"KEY", "KEYS", "PAT", "PWD"}
	// At the end of a name these describe a secret, as in TOKEN_URL, and do not hold it.
	describingWords = []string{"URL", "URI", "ENDPOINT", "FILE", "PATH", "DIR", "NAME", "ID", "TYPE", "HEADER", "ISSUER", "AUDIENCE"}
)

// holdsSecret reports whether a name says that its value is a secret. Where the
// name leaves doubt, the value has to look generated.
func holdsSecret(name, value string) bool {
	name = strings.ToUpper(name)
	words := strings.Split(name, "_")
	describes := slices.Contains(describingWords, words[len(words)-1])
	hasWord := func(list []string) bool {
		return !describes && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch {
	case hasSecretPart(name):
		return !describes && !isURL(value) || looksGenerated(value)
	case name == "PWD", strings.Contains(name, "PUBLIC_KEY"), strings.Contains(name, "PUBLISHABLE"):
		return false
	case hasSecretEnd("_" + name), hasWord(secretWords):
		return true
	case hasWord(doubtfulWords), strings.Contains(name, "WEBHOOK"):
		return looksGenerated(value)
	}
	return false
}

func hasSecretPart(name string) bool {
	return slices.ContainsFunc(secretAnywhere, func(part string) bool { return strings.Contains(name, part) })
}

func hasSecretEnd(name string) bool {
	return slices.ContainsFunc(secretAtEnd, func(end string) bool { return strings.HasSuffix(name, end) })
}

// NarrowPattern returns patterns for the names that match a pattern and also say
// that they hold a secret. For "AWS_*" these are "AWS_*SECRET*", "AWS_*TOKEN" and
// so on, and for "PATH" there are none.
func NarrowPattern(pattern string) []string {
	if strings.Contains(pattern, "[") {
		return nil // the letters of a class, as in "[SECRETP]ATH", are not a part of the name
	}
	upper := strings.ToUpper(pattern)
	if hasSecretPart(upper) || hasSecretEnd(upper) {
		return []string{pattern}
	}
	if !strings.HasSuffix(pattern, "*") {
		return nil
	}
	var patterns []string
	for _, part := range secretAnywhere {
		patterns = append(patterns, pattern+part+"*")
	}
	for _, end := range secretAtEnd {
		patterns = append(patterns, pattern+end)
	}
	if hasSecretEnd(strings.TrimSuffix(upper, "*")) {
		patterns = append(patterns, strings.TrimSuffix(pattern, "*"))
	}
	return patterns
}
