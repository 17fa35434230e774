// Package browser opens a link in the user's web browser.
package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// startingTime is how long a failure is waited for. A browser that was not
// running stays for as long as its windows do.
const startingTime = time.Second

// Open tries each command in $BROWSER, or else the system's own way.
func Open(url string) error {
	if !strings.HasPrefix(url, "http://") { // the system's way would also start a program
		return errors.New("it is not a web link")
	}
	err := errors.New("there is no display, and $BROWSER is not set")
	for _, argv := range commands(url) {
		err = start(argv)
		if err == nil {
			break
		}
	}
	return err
}

func commands(url string) (list [][]string) {
	for _, entry := range filepath.SplitList(os.Getenv("BROWSER")) {
		argv := strings.Fields(entry)
		if _, err := exec.LookPath(entry); err == nil {
			argv = []string{entry} // a path with spaces
		}
		if i := slices.Index(argv, "%s"); i > 0 {
			argv[i] = url
			list = append(list, argv)
		} else if len(argv) > 0 {
			list = append(list, append(argv, url))
		}
	}
	switch {
	case list != nil:
		return list
	case runtime.GOOS == "darwin":
		return [][]string{{"open", url}}
	case runtime.GOOS == "windows":
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler", url}}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return [][]string{{"xdg-open", url}}
	}
	return nil // a text browser would use the link up, and show nothing
}

func start(argv []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
	case <-time.After(startingTime):
	}
	return nil
}
