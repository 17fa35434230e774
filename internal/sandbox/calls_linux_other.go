//go:build linux && !amd64 && !arm64

package sandbox

// auditArch is zero on a processor whose system calls the filter does not know.
const auditArch = 0

var archMetadataCalls []metadataCall

var archCreatingCalls []creatingCall
