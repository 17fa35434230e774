package cli

func signalNumber(string) int { return 0 }
