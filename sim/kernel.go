package sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// Kernels lists the values of Options.Kernel that this build can run on this CPU, slowest first.
func Kernels() []string { return kernel.Available() }

// chooseKernel resolves Options.Kernel, where "auto" is the widest that passes its check. What has
// no vector code runs on the portable kernel, and the plan says so.
func chooseKernel(p model.Problem, o Options, engine Engine) (string, error) {
	available := kernel.Available()
	name := cmp.Or(o.Kernel, "auto")
	if name == "auto" {
		for _, candidate := range available {
			if kernel.Check(candidate) == nil {
				name = candidate
			}
		}
	}
	switch {
	case !slices.Contains(kernel.Names(), name):
		return "", fail.Param("kernel", name, "must be one of auto, %s", strings.Join(kernel.Names(), ", "))
	case !slices.Contains(available, name):
		return "", fail.Param("kernel", name, "this CPU or build lacks it; use auto, %s", strings.Join(available, ", "))
	case kernel.Check(name) != nil:
		return "", fail.Param("kernel", name, "%v; use auto", kernel.Check(name))
	case !o.gaussian(), engine == Event, p.Mixture != nil, p.Network != nil, engine == Vector && p.Spectrum != nil:
		return kernel.Portable, nil
	}
	return name, nil
}
