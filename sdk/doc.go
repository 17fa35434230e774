// Package sdk is for writing errand plugins in Go.
//
// A plugin is a program whose main function calls [Serve] with its tools. A
// [Tool] handles a call in two steps. Plan says what the call would do, as a
// list of [Effect] values, and changes nothing. The host judges those against
// the operator's policy, and only then is Run called. A plugin never evaluates
// policy, so the operator's rules hold for it without any code of its own.
//
// The host masks secrets in all that a tool returns, but a tool that shortens
// text must call [Call.Mask] first. Besides offering tools, a plugin can decide
// approvals as an [Approver], or keep what calls replace as a [History].
//
// "errand plugin new" writes a plugin to start from. Below this package,
// plugintest runs a plugin in its tests, process starts programs in the
// session's sandbox, and client is for agent runtimes that call errand.
package sdk
