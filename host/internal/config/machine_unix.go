//go:build !windows

package config

// MachinePath is the machine's file. No flag or variable names another, since
// that would be a way around it.
func MachinePath() string { return "/etc/errand/config.hcl" }
