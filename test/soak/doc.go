// Package soak makes many mixed calls from several hosts on one state folder.
// Half of the hosts have a sandbox. The calls run commands and terminals, read,
// write, patch and undo files, use the proxy and a language server, and come
// through hooks. Meanwhile hosts, plugins and their helpers are killed and
// frozen, calls canceled, the configuration rewritten and the disk filled.
// Run it with `make soak`, on Linux with user namespaces.
//
// SOAK_CALLS is the number of calls, and SOAK_SEED picks the order of calls and
// faults. How they interleave is up to the scheduler, so a seed makes a failure
// likely to recur, not certain to.
//
// The run is a series of rounds. After each, the faults are lifted, and every
// host must serve every plugin's tools again. The audit then checks that the
// record agrees with what happened, that undoing the round restores each
// workspace exactly, that no secret has been shown or stored, and that no
// process, file, namespace, mount, port or watch is left over.
package soak
