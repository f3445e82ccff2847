package bounds_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/theory/bounds"
)

// How large a test set compares 1000 classifiers to within 1%?
func ExampleBound_Samples() {
	n, err := bounds.Bound{ClassSize: 1000, TwoSided: true}.Samples(context.Background(), 0.01, 0.05)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(n, "samples")
	// Output: 52984 samples
}

// A classifier made 7 mistakes in 300. How high can its risk be?
func ExampleBound_Epsilon() {
	const observed = 7.0 / 300
	for _, method := range []bounds.Method{bounds.Hoeffding, bounds.ClopperPearson} {
		epsilon, err := bounds.Bound{Method: method, Risk: observed}.Epsilon(300, 0.05)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.4f\n", method, observed+epsilon)
	}
	// Output:
	// hoeffding: 0.0940
	// clopper-pearson: 0.0434
}
