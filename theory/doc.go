// Package theory computes what online active learning does as d → ∞.
//
// [Drift] is the rate of change of each quantity, [Limit] integrates it, and
// [Fluctuations] predicts how far a run at finite d strays from that limit.
// [BayesRate] is the least rate of cost under label noise, and [Options] limits
// the work and reports progress. Nothing here simulates.
package theory
