// Package bounds holds PAC and Hoeffding bounds on the gap between a classifier's
// risk R and its risk R̂ on n independent samples, under the zero-one loss.
//
// A [Bound] ties three numbers together: R − R̂ reaches ε with probability at most
// the tail (the δ of PAC learning). It solves for any one from the other two, for
// n up to 1e12 and tails down to 1e-300, and otherwise returns an error.
package bounds
