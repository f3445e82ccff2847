// Package asymptotics gives the large-time laws of online active learning at
// d = ∞, in closed form. It solves no ODE and runs no simulation.
//
// Throughout, φ and Φ are the standard normal density and distribution
// function, c₀ = √(2/π), and z = −Φ⁻¹(Δ). Where no law exists, a function
// returns a [model.ErrNoAnswer] that says why. docs/laws.md has the formulas.
package asymptotics
