package policy

// Starter returns the text of a policy block that suits a workspace.
func Starter(string) string { return "policy {\n  presets = [\"inspect\"]\n}\n" }
