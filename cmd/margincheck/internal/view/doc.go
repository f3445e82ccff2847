// Package view lays out every result as tables and figures, with one file, or a
// few, for each command. It judges nothing.
package view
