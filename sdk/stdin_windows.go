package sdk

import "os"

func pollableStdin() *os.File { return os.Stdin }
