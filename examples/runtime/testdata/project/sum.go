// Package sum has a mistake for the example to mend.
package sum

// Sum adds numbers up.
func Sum(numbers []int) int {
	total := 0
	for i := 1; i < len(numbers); i++ {
		total += numbers[i]
	}
	return total
}
