// Package money does sums in whole cents.
package money

// Split shares out cents as evenly as it can, the larger shares first.
func Split(cents, ways int) []int {
	shares := make([]int, ways)
	for index := range shares {
		shares[index] = cents / ways
		if index < cents%ways {
			shares[index]++
		}
	}
	return shares
}
