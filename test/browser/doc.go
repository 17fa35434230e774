// Package browser uses the web console in Chromium, as an operator does. Its
// tests have the build tag browser, and `make test-browser` runs them.
package browser
