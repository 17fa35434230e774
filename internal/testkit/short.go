package testkit

import "testing"

// SkipIfShort leaves a test out of `go test -short`, and says why it is slow.
func SkipIfShort(t testing.TB, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left out by -short: " + why)
	}
}
