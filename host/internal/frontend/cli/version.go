package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/errand/errand/internal/buildinfo"
)

func (a *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version and the commit",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if a.json {
				return printJSON(map[string]string{
					"version": buildinfo.Version(), "commit": buildinfo.Commit(), "go": runtime.Version(), "platform": platform,
				})
			}
			_, err := fmt.Printf("errand %s (commit %s, %s, %s)\n", buildinfo.Version(), buildinfo.Commit(), runtime.Version(), platform)
			return err
		},
	}
}
