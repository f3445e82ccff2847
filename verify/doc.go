// Package verify pairs the theory with simulation, and judges whether they agree.
//
// [Judge] tests whether runs from any program concentrate on a limit as d grows.
// [Converge] solves and simulates one problem, and hands both sides to it.
// A [Claim] is one statement with two independent sides; package claims lists
// them all, and [Run] checks them. docs/judge.md describes the tests of a study,
// and VERIFY.md the verdicts and the tolerances of the claims.
package verify
