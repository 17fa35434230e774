package fileio

import (
	"crypto/sha256"
	"encoding/hex"
)

// versionOf returns the version of a file that holds data.
func versionOf(data []byte) string {
	sum := sha256.Sum256(data)
	return formatVersion(sum[:])
}

// formatVersion shortens a SHA-256 sum, since a model has to copy it. It guards
// against accidents, for which 64 bits are plenty.
func formatVersion(sum []byte) string { return hex.EncodeToString(sum[:8]) }
