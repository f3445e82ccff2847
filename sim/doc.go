// Package sim runs online active learning at a finite dimension d.
//
// A step of [Vector] is the update of package model, to the letter. [Reduced] keeps
// only m and b = √(q − m²): with λ, n ~ N(0, 1), the label is y = sign λ, the margin
// is ω = mλ + bn, and a query with c = η g(yω) y/d makes
//
//	m ← m + cλ,   b² ← (b + cn)² + c² χ²(d − 2).
//
// The engines have the same law at every d ≥ 2: none is an approximation, and
// none uses a formula of the limit. [Ensemble] summarises many runs, and [Each]
// hands them over one by one. A run's random stream depends only on the seed,
// d and the run's index, so the number of workers changes no result, and two
// policies under one seed see common random numbers.
//
// The reduced engine steps many runs together, and evaluates built-in and formula
// policies and rules over arrays. Others are called sample by sample, with the
// calls of different runs interleaved. The variables of a [model.Remembering]
// policy are in the field Memory of each point.
//
// The event engine skips the samples that are neither queries nor mistakes, and
// so reaches t = 1e12. A policy opts in by implementing [model.Bounded]. With
// any one engine, the output times do not change a run, except that under flipped
// labels the event engine draws the mistakes among its skipped samples at those times.
package sim
