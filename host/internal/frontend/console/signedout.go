package console

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
)

// signedOutStyle is in the page itself, since no file is served without signing in.
const signedOutStyle = `:root { color-scheme: light dark; }
body { display: grid; place-content: center; min-height: 80vh; padding: 1rem; font: 0.9rem/1.5 Inter, system-ui, sans-serif; text-align: center; }
h1 { margin: 0; font-size: 1.2rem; }
code { justify-self: center; padding: 0.6rem 1.2rem; border-radius: 0.5rem; background: #8882; font-size: 1rem; }`

// askToSignIn refuses a request. why is one of the console's own sentences.
func askToSignIn(w http.ResponseWriter, r *http.Request, why string) {
	if r.Header.Get("Sec-Fetch-Dest") != "document" {
		http.Error(w, why+" Run `errand console` in a terminal to sign in.", http.StatusUnauthorized)
		return
	}
	body := "<h1>" + why + "</h1><p>To sign in, run this in a terminal:</p><code>errand console</code>"
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" || r.URL.Query().Has("token") {
		// A link on another site brings no cookie along, even if the browser has one.
		body += `<p>Signed in before? <a href="/">Open the console</a></p>`
	}
	writePage(w, http.StatusUnauthorized, body)
}

// writePage answers with a page that needs no other file. body is the console's own markup.
func writePage(w http.ResponseWriter, status int, body string) {
	hash := sha256.Sum256([]byte(signedOutStyle))
	styleSource := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'", styleSource, 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Sign in · errand</title>`+
		`<style>%s</style>%s`, signedOutStyle, body)
}
