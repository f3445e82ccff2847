package sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/kernel"
	"github.com/margincheck/margincheck/model"
)

// chooseKernel resolves Options.Kernel. Every kernel suits every problem, so
// "auto" is the widest. Only Gaussian inputs have vector code: the others run
// on the portable kernel, and the plan says so.
func chooseKernel(_ model.Problem, o Options, _ Engine) (string, error) {
	available := kernel.Available()
	name := cmp.Or(o.Kernel, "auto")
	if name == "auto" {
		name = available[len(available)-1]
	}
	switch {
	case !slices.Contains(kernel.Names(), name):
		return "", fail.Param("kernel", name, "must be one of auto, %s", strings.Join(kernel.Names(), ", "))
	case !slices.Contains(available, name):
		return "", fail.Param("kernel", name, "this CPU or build lacks it; use one of auto, %s", strings.Join(available, ", "))
	case cmp.Or(o.Inputs, Gaussian) != Gaussian:
		return kernel.Portable, nil
	}
	return name, nil
}
