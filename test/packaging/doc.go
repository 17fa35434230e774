// Package packaging installs errand in each way that it is shipped, removes the
// source, and uses what was installed. Run it with `make test-packaging`, on Linux.
package packaging
