// Package theory computes what online active learning does as d → ∞.
//
// [Drift] is the rate of change of each quantity, and [Limit] integrates it. At finite d,
// [Fluctuations] predicts the spread of runs, [Bias] the shift of their mean, and [AtDimension]
// both. [BayesRate] is the least rate of cost under label noise, and [Options] limits the work
// and reports progress. Nothing here simulates.
package theory
