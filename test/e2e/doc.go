// Package e2e tests the built binaries from outside, where a script would not
// do: MCP, signals, process trees and races. Its benchmarks give the figures of
// docs/performance.md.
package e2e
