// Package clients drives the real Claude Code, Codex and Gemini CLI, each against
// a scripted model on loopback. Run it with `make test-clients`.
package clients
