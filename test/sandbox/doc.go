// Package sandbox tests the sandbox through the built binaries, as root and as
// an ordinary user. Every server and host in it is the test's own, on loopback.
//
// The tests with the tag `toolchains` need Node, Python, Java and cargo, which
// `make test-sandbox` installs.
package sandbox
