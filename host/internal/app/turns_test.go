package app

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestTurnsComeInOrderAndFollowTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := &turns{limit: 1}
		admitted := make(chan int, 5)
		cancels := make([]context.CancelFunc, 5)
		for i := range cancels {
			var ctx context.Context
			ctx, cancels[i] = context.WithCancel(t.Context())
			go func() {
				if queue.take(ctx) == nil {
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
		queue.give()
		expect(2)
		queue.setLimit(2)
		expect(3)
		queue.setLimit(1)
		queue.give()
		expect()
		queue.give()
		expect(4)
	})
}
