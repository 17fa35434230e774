package wire

func writable(string) bool { return true }
