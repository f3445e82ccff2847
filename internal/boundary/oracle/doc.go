// Package oracle is the second side of package boundary: brute force for
// its searches and binnings, and quadrature and simulation for its formulas.
// Everything here follows a definition, however slowly. Neither package imports
// the other.
package oracle
