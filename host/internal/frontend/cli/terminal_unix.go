//go:build unix

package cli

// terminalDevice opens as the terminal that this process belongs to.
const terminalDevice = "/dev/tty"
