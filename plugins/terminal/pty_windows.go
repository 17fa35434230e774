package terminal

import (
	"context"
	"os"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/sdk"
)

func launch(*executor.Job, int, int) (*os.File, func(context.Context) supervisor.Outcome, error) {
	return nil, nil, sdk.Errorf(sdk.CodeUnavailable, "errand has no terminals on Windows; use local_exec")
}

func lineLimit(*os.File) int { return 0 }
