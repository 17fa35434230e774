package fileio

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

// sweepWait is how long the first call waits for the sweep, which another
// host's write can hold up.
const sweepWait = 50 * time.Millisecond

func lockDir(config *sdk.Config) string { return filepath.Join(config.StateDir, "locks") }

// sweepAtStart returns a Configure hook that, the first time, removes the
// temporary files of earlier plugin processes that were killed during a write,
// and finishes or takes back their patches.
func sweepAtStart() func(context.Context, *sdk.Config) error {
	var once sync.Once
	return func(ctx context.Context, config *sdk.Config) error {
		once.Do(func() {
			waiting, swept := context.WithTimeout(ctx, sweepWait)
			go func() {
				defer swept()
				changeset.Recover(context.WithoutCancel(ctx), lockDir(config))
				rewrite.Sweep(context.WithoutCancel(ctx), lockDir(config))
			}()
			<-waiting.Done()
		})
		return nil
	}
}
