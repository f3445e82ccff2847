package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
)

// A policy can be named as on the command line, or written as a formula.
func ExampleWithPolicy() {
	learner := model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.1, Q0: 1}
	for _, text := range []string{"inner:0.5", "cesa-bianchi:1", "expr:exp(-abs(margin))"} {
		p, _, err := catalog.WithPolicy(context.Background(), learner, text, 10)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s queries a margin of 1 with probability %.3f\n", text, p.Policy.Prob(p.Start(), 1))
	}
	// Output:
	// inner:0.5 queries a margin of 1 with probability 0.000
	// cesa-bianchi:1 queries a margin of 1 with probability 0.500
	// expr:exp(-abs(margin)) queries a margin of 1 with probability 0.368
}
