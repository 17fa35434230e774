package config

func visibleLine(s string) string { return s }
func visibleText(s string) string { return s }
