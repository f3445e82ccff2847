package dynamics

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

func limitClaims() []verify.Claim {
	c := study.Case{
		Problem: model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1},
		Times:   []float64{10},
		Quick:   study.Size{Dims: []int{64, 256, 1024}, Runs: 600, Resolution: 0.05},
		Full:    study.Size{Dims: []int{64, 256, 1024, 4096}, Runs: 4000, Resolution: 0.01},
	}
	return []verify.Claim{c.Claim(verify.Claim{
		ID: "limit/adatron-inner", Source: paper,
		Statement: "Adatron under inner:1 concentrates on its ODE.",
	}, study.WrongEta(2))}
}
