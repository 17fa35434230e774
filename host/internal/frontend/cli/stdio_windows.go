package cli

import "os"

func pollableStdin() (stdin *os.File, restore func()) { return os.Stdin, func() {} }
