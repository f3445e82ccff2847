// Package boundary fits decision boundaries in score and uncertainty, after
// Arora, Merugu, Saladi and Rastogi (2023): it maximises recall subject to a
// bound on precision. docs/boundary.md says which definitions are theirs.
//
// [NewBinning] cuts rows into a [Grid], on which [Greedy], [Isotonic],
// [EqualWeight], [Monotone] and [General] search. [Fit] does both, and [Assess]
// adds held-out rows. Package oracle is the second side of every result
// here, so neither imports the other.
package boundary
