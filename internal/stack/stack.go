// Package stack grows a goroutine's stack ahead of need.
package stack

// Grow makes room for a call's deepest steps. A new goroutine starts with a small
// stack, and the runtime walks every frame each time it doubles it. Growing it
// while there are few frames saves a command about 0.05 of a spawn of Bash.
func Grow() { useFrame(0) }

// useFrame takes an index so that the compiler cannot leave the array out.
//
//go:noinline
func useFrame(index int) byte {
	var frame [24 << 10]byte
	return frame[index]
}
