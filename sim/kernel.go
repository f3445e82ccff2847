package sim

import (
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

const portableKernel = "portable"

// chooseKernel resolves Options.Kernel for the engine that will run.
func chooseKernel(_ model.Problem, o Options, _ Engine) (string, error) {
	switch o.Kernel {
	case "", "auto", portableKernel:
		return portableKernel, nil
	}
	return "", fail.Param("kernel", o.Kernel, "must be auto or portable")
}
