// Package asymptotics gives the large-time laws of online active learning at
// d = ∞, in closed form. It solves no ODE and runs no simulation.
//
// [Of] finds the law of a problem, with label noise, a falling rate or decay too.
// The other functions give the constants of Adatron, and take ρ as their argument flip.
//
// Throughout, φ and Φ are the standard normal density and distribution function,
// c₀ = √(2/π), ρ is the chance of a flipped label, k = 1 − 2ρ, and z = −Φ⁻¹((Δ − ρ)/k).
// Where no law exists, a function returns a [model.ErrNoAnswer] that says why.
// docs/laws.md has the formulas.
package asymptotics
