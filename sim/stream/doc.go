// Package stream runs query policies over a data set, and compares them fairly.
//
// [Prepare] standardises and scales a [Data]. [Epoch] runs one [Method] over its
// rows, once and in order. [Compare] tunes each [Family] of methods on some
// shuffles and reports it on others, with the same shuffles and starting weights
// for all. It also runs on a [Gaussian] stream, which needs no data, and on a
// [Split], whose test rows play no part in preprocessing or tuning.
//
// Row i, counted from 0, arrives at time t = i/d, and its margin is ω = w·x/√d.
// A zero margin counts as a mistake. No formula of the limit d → ∞ is used here.
package stream
