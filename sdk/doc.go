// Package sdk is all that an errand plugin imports.
//
// A plugin is a program whose main function calls [Serve] with its tools. A
// [Tool] handles a call in two steps. Plan says what the call would do, as a
// list of [Effect] values, and changes nothing. The host judges those against
// the operator's policy, and only then is Run called. A plugin never evaluates
// policy, so a rule about a path holds for a plugin that has not heard of it.
//
// `errand plugin new` writes a plugin to start from, and package plugintest
// runs one in its tests.
package sdk
