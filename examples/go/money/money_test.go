package money

import (
	"fmt"
	"testing"
)

func TestSplitLosesNoCent(t *testing.T) {
	for _, ways := range []int{1, 3, 7} {
		t.Run(fmt.Sprint(ways, " ways"), func(t *testing.T) {
			total := 0
			for _, share := range Split(100, ways) {
				total += share
			}
			if total != 100 {
				t.Errorf("the shares add up to %d", total)
			}
		})
	}
}

func TestSplitOfNothingIsNothing(t *testing.T) {
	if shares := Split(0, 2); shares[0] != 0 || shares[1] != 0 {
		t.Errorf("the shares are %v", shares)
	}
}

func ExampleSplit() {
	fmt.Println(Split(100, 3))
	// Output: [34 33 33]
}
