package testkit

import (
	"slices"
	"time"
)

// Ratio is how many times as long ours takes as direct, over that many runs of
// each. It alternates short bursts, so that a drift in the machine's speed
// reaches both, and takes medians.
func Ratio(runs int, ours, direct func()) float64 {
	burst := max(1, runs/10)
	var ratios []float64
	for range runs / burst {
		ratios = append(ratios, Seconds(burst, ours)/Seconds(burst, direct))
	}
	return Median(ratios)
}

// Seconds is the median time of that many runs of work.
func Seconds(runs int, work func()) float64 {
	times := make([]float64, runs)
	for i := range times {
		began := time.Now()
		work()
		times[i] = time.Since(began).Seconds()
	}
	return Median(times)
}

// Median sorts values and returns the middle one.
func Median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
