package gate

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestSlotsAreGivenInOrderAndFollowTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := &Limiter{limit: 1}
		admitted := make(chan int, 5)
		cancels := make([]context.CancelFunc, 5)
		for i := range cancels {
			var ctx context.Context
			ctx, cancels[i] = context.WithCancel(t.Context())
			go func() {
				if limiter.acquire(ctx) == nil {
					admitted <- i
				}
			}()
			synctest.Wait()
		}
		expect := func(want ...int) {
			t.Helper()
			synctest.Wait()
			var got []int
			for len(admitted) > 0 {
				got = append(got, <-admitted)
			}
			if !slices.Equal(got, want) {
				t.Errorf("admitted %v, want %v", got, want)
			}
		}
		expect(0)
		cancels[1]()
		expect()
		limiter.release()
		expect(2)
		limiter.SetLimit(2)
		expect(3)
		limiter.SetLimit(1)
		limiter.release()
		expect()
		limiter.release()
		expect(4)
	})
}
