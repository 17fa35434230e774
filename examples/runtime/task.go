package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/errand/errand/sdk/client"
)

// The one mistake that the script knows, where a model would think.
const mistake, correction = "i := 1;", "i := 0;"

func mend(ctx context.Context, session *client.Session) error {
	tests, err := runTests(ctx, session)
	if err != nil || tests.ExitCode == 0 {
		return err
	}
	failed := regexp.MustCompile(`--- FAIL: Test(\w+)`).FindStringSubmatch(tests.Stdout)
	if failed == nil {
		return errors.New("no test failed, and yet the tests did not pass")
	}

	fmt.Printf("* Looking for the function %s\n", failed[1])
	var found struct{ Matches []struct{ Path string } }
	if err := session.Do(ctx, "search", client.Input{"pattern": "func " + failed[1] + "(", "literal": true}, &found); err != nil {
		return err
	} else if len(found.Matches) == 0 {
		return fmt.Errorf("there is no function %s", failed[1])
	}
	path := found.Matches[0].Path

	fmt.Printf("* Reading and editing %q\n", path)
	var file struct{ Version string }
	if err := session.Do(ctx, "read_file", client.Input{"file_path": path}, &file); err != nil {
		return err
	}
	// With the version, the edit is refused if someone has changed the file since.
	var edited struct{ Diff string }
	edit := client.Input{"file_path": path, "old_string": mistake, "new_string": correction, "expected_version": file.Version}
	if err := session.Do(ctx, "edit_file", edit, &edited); err != nil {
		return err
	}
	fmt.Print(edited.Diff)

	tests, err = runTests(ctx, session)
	if err == nil && tests.ExitCode != 0 {
		return errors.New("the tests still fail")
	}
	return err
}

func runTests(ctx context.Context, session *client.Session) (client.Command, error) {
	fmt.Println("* Running the tests")
	return session.Exec(ctx, "go test ./...", client.WithOutput(os.Stdout, os.Stderr))
}
