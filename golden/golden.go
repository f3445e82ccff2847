// Package golden holds the values that margincheck is compared against.
//
// The folder reference holds outside values, which nothing rewrites. The folder
// testdata holds our own recorded output, which go test -update rewrites.
//
// The package exists so that the command carries its reference values with it.
package golden

import "embed"

// Reference holds the outside values, as reference/NAME.json.
//
//go:embed reference/*.json
var Reference embed.FS
