package crew

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
)

// synctest fails a test that leaves a goroutine waiting.
func TestJobsRunSideBySideAndNoGoroutineOutlastsTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		crew := New(ctx)
		meet := func() {
			var all sync.WaitGroup
			all.Add(3 * maxIdle)
			for range 3 * maxIdle {
				crew.Go(func() { all.Done(); all.Wait() })
			}
			all.Wait()
			synctest.Wait()
		}
		for range 2 {
			if meet(); crew.idle.Load() != maxIdle {
				t.Errorf("%d goroutines are kept, want %d", crew.idle.Load(), maxIdle)
			}
		}
		cancel()
		if meet(); crew.idle.Load() != 0 {
			t.Errorf("%d goroutines are kept after the end", crew.idle.Load())
		}
	})
}
