// Package verify pairs the theory with simulation, and judges whether they agree.
//
// [Converge] studies one problem as d grows. A [Claim] is one statement with two
// independent sides; package claims lists them all, and [Run] checks them.
// VERIFY.md explains the verdicts and the tolerances.
package verify
