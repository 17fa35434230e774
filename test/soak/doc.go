// Package soak makes many mixed calls from several hosts on one state folder,
// while plugins are killed and frozen, hosts killed, calls canceled, the
// configuration rewritten and the disk filled. Run it with `make soak`, on Linux.
//
// SOAK_CALLS is the number of calls, and SOAK_SEED picks the order of calls and
// faults. How they interleave is up to the scheduler, so a seed makes a failure
// likely to recur, not certain to.
//
// The run is a series of rounds. After each, the faults are lifted, every host
// must serve every plugin's tools again, and the audit checks all that is
// promised.
package soak
