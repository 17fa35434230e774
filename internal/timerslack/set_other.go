//go:build !linux

package timerslack

import "time"

func setProcess(time.Duration) {}

func setThread(time.Duration) {}
