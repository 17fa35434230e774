package sdk

import "os"

func lifelineFile() *os.File { return os.Stdin }
