// Package oracle is the second side of package selftrain: scalar losses
// with finite differences, exact tails, and enumeration. It knows no gradient
// and no bound, prefers plainness to speed, and must not import that package.
package oracle
