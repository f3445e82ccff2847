// Package model is the vocabulary that the theory and the simulators share.
//
// A teacher β with |β|² = d labels samples x ~ N(0, I) by y = sign(β·x). A
// student w sees the margin ω = w·x/√d, and a [Policy] gives the probability
// of asking for the label. On a query the student moves by a [Rule],
//
//	w ← w + η g(yω) y x/√d.
//
// Without one it predicts sign(ω). Step i happens at time t = i/d. A [Problem]
// holds all of this, and a [Point] holds what is measured.
//
// To add a rule or a policy, implement its interface. The same value then
// drives the ODE and every simulator. The setting is that of Cui, Mignacco and
// Mori, "Towards optimal selection schedules for online active learning"
// (arXiv:2610.23477).
package model
