// Package sockdiag lists the listening sockets of the caller's network namespace
// through Linux's sock_diag(7). Reading /proc/net/tcp instead would walk the
// whole machine's table of connections, which takes milliseconds.
package sockdiag
