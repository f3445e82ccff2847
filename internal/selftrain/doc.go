// Package selftrain adapts a softmax classifier to unlabelled points by
// self-training with anchored confidence (AnCon; Joo and Klabjan, 2024) and by
// its baselines, and holds the formulas of that paper's two theorems.
//
// Package oracle is its second side. Neither imports the other.
// docs/self-training.md says which definitions are the authors'.
package selftrain
