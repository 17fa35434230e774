package main

import (
	"context"
	"fmt"

	"github.com/errand/errand/sdk/client"
)

// rename returns a script that renames a function wherever it is used, and then
// has the language server confirm that nothing broke.
func rename(oldName, newName string) script {
	return func(ctx context.Context, session *client.Session) error {
		fmt.Printf("* Looking for the declaration of %s\n", oldName)
		var found struct {
			Locations []struct {
				Path string
				Line int
			}
		}
		if err := session.Do(ctx, "code_lookup", client.Input{"kind": "definition", "symbol": oldName}, &found); err != nil {
			return err
		}
		if len(found.Locations) != 1 {
			return fmt.Errorf("%s is declared %d times", oldName, len(found.Locations))
		}
		at := found.Locations[0]

		fmt.Printf("* Renaming it to %s\n", newName)
		var renamed struct{ Patch string }
		request := client.Input{"file_path": at.Path, "line": at.Line, "symbol": oldName, "new_name": newName}
		if err := session.Do(ctx, "code_rename", request, &renamed); err != nil {
			return err
		}
		fmt.Print(renamed.Patch)
		if err := session.Do(ctx, "apply_patch", client.Input{"patch": renamed.Patch}, new(struct{})); err != nil {
			return err
		}
		return checkChangedFiles(ctx, session)
	}
}

func checkChangedFiles(ctx context.Context, session *client.Session) error {
	fmt.Println("* Checking the files that changed")
	var checked struct {
		Diagnostics []struct {
			Path, Severity, Message string
			Line                    int
		}
		FilesChecked int `json:"files_checked"`
		Complete     bool
		Notes        []string
	}
	if err := session.Do(ctx, "code_diagnostics", client.Input{}, &checked); err != nil {
		return err
	}
	for _, d := range checked.Diagnostics {
		if d.Severity == "error" {
			return fmt.Errorf("%s:%d: %s", d.Path, d.Line, d.Message)
		}
	}
	if !checked.Complete {
		return fmt.Errorf("the check did not finish: %q", checked.Notes)
	}
	fmt.Printf("No errors in %d files.\n", checked.FilesChecked)
	return nil
}
