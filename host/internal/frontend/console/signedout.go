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
	hash := sha256.Sum256([]byte(signedOutStyle))
	styleSource := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'", styleSource, 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Sign in · errand</title>`+
		`<style>%s</style><h1>%s</h1><p>To sign in, run this in a terminal:</p><code>errand console</code>`, signedOutStyle, why)
}
