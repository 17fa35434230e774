package secret

import (
	"net/url"
	"slices"
	"strings"
)

func isURL(value string) bool { return strings.Contains(value, "://") }

// urlCredentials returns the password of each URL in value, and the user's name
// if that is a token. Real passwords often hold characters that a URL should have
// escaped, for which net/url refuses the whole.
func urlCredentials(value string) []string {
	var credentials []string
	for _, afterScheme := range strings.Split(value, "://")[1:] {
		if end := strings.IndexAny(afterScheme, " \t\n"); end >= 0 {
			afterScheme = afterScheme[:end]
		}
		// A further @ may belong to the password, or to what follows the host.
		first := strings.Index(afterScheme, "@")
		last := strings.LastIndex(afterScheme, "@")
		if first >= 0 {
			credentials = append(credentials, userCredentials(afterScheme[:first], afterScheme[first:])...)
		}
		if last > first {
			credentials = append(credentials, userCredentials(afterScheme[:last], afterScheme[last:])...)
		}
	}
	return credentials
}

// userCredentials returns the secrets in USER or USER:PASSWORD. Rest is the URL after that.
func userCredentials(userInfo, rest string) []string {
	const shortestToken = 12
	user, password, _ := strings.Cut(userInfo, ":")
	if strings.Contains(user, "/") || startsWithPort(password) {
		return nil
	}
	// Azure DevOps and Bitbucket put the account's name both here and in the path.
	isAccount := strings.Contains(rest, "/"+user+"/")
	if len(user) >= shortestToken && looksGenerated(user) && !isAccount {
		return slices.Concat(withDecoded(user), withDecoded(password))
	}
	return withDecoded(password)
}

// startsWithPort tells `://host:8080/a@b`, or such a URL in a list, from a URL with a password.
func startsWithPort(text string) bool {
	end := strings.IndexAny(text, `/,"`)
	return end >= 0 && isNumber(text[:end])
}

// withDecoded returns a part of a URL as it is written, and as a program would get it.
func withDecoded(text string) []string {
	decoded, err := url.PathUnescape(text)
	if err != nil || decoded == text {
		return []string{text}
	}
	return []string{text, decoded}
}

// secretParameters returns the secrets among the NAME=VALUE parts of a URL's
// query, a connection string or a list of options.
func secretParameters(text string) []string {
	// The work grows with the square of the length, and no connection string is longer.
	const longest = 16 << 10
	text = text[:min(len(text), longest)]
	var secrets []string
	for at := range len(text) {
		if text[at] != '=' {
			continue
		}
		before := strings.TrimRight(text[:at], " ")
		start := strings.LastIndexAny(before, "?&;,= \t\n") + 1
		name := strings.ToUpper(strings.ReplaceAll(before[start:], "-", "_"))
		value := parameterValue(before[:start], text[at+1:])
		if !isOrdinary(value) && parameterHoldsSecret(name, value) {
			secrets = append(secrets, withDecoded(value)...)
		}
	}
	return secrets
}

func parameterHoldsSecret(name, value string) bool {
	if name == "PWD" {
		return true // ODBC's word for a password
	}
	// These have no underscore to mark their words, as in AccountKey.
	isDoubtful := slices.ContainsFunc([]string{"KEY", "SIG", "SIGNATURE"}, func(end string) bool { return strings.HasSuffix(name, end) })
	if isDoubtful && !hasSecretPart(name) {
		return looksGenerated(value)
	}
	return holdsSecret(name, value)
}

// parameterValue returns the value that rest starts with. What comes before the
// parameter's name tells what ends it, since a password may hold the other separators.
func parameterValue(beforeName, rest string) string {
	const opening, closing = `"'{`, `"'}`
	rest = strings.TrimLeft(rest, " ")
	if strings.IndexAny(rest, opening) == 0 {
		quote := strings.IndexByte(opening, rest[0])
		if end := strings.IndexByte(rest[1:], closing[quote]); end >= 0 {
			return rest[1 : 1+end]
		}
	}
	ends := " \t\n"
	switch {
	case strings.HasSuffix(beforeName, "?"), strings.HasSuffix(beforeName, "&"):
		ends += "&#"
	case strings.HasSuffix(beforeName, ","):
		ends += ","
	case strings.Contains(beforeName, ";"), strings.Contains(rest, ";"):
		ends = ";\n"
	}
	if end := strings.IndexAny(rest, ends); end >= 0 {
		rest = rest[:end]
	}
	return strings.TrimSpace(rest)
}
