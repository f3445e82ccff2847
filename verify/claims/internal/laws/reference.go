package laws

import (
	"maps"
	"slices"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type referenceLaw struct {
	reference.Setting
	Values map[string]float64
}

func referenceClaims() []verify.Claim {
	noiseless := func(t *claim.T, change claim.Change) {
		for _, law := range claim.Must(reference.Load[[]referenceLaw]("laws.json")) {
			law.Policy, law.Q0 = "myopic-cost", 1
			law.compare(t, change, 1e-8)
		}
	}
	noisy := func(t *claim.T, change claim.Change) {
		for _, law := range claim.Must(reference.Load[struct{ Laws []referenceLaw }]("noise.json")).Laws {
			law.compare(t, change, 1e-7)
		}
	}
	sides := [2]string{"the closed forms", "reference values"}
	return []verify.Claim{
		claim.Reference(verify.Claim{
			ID: "laws/reference", Source: claim.Derived, Sides: sides,
			Statement: "The constants of the Adatron, K/t and logistic laws match an independent implementation.",
		}, noiseless, 0.0001),
		claim.Reference(verify.Claim{
			ID: "laws/noise-reference", Source: claim.Derived, Sides: sides,
			Statement: "The laws under label noise, a falling rate and decay match an independent implementation.",
		}, noisy, 0.0001),
	}
}

func (r referenceLaw) compare(t *claim.T, change claim.Change, usual float64) {
	if r.Rule == "kinouchi-caticha" { // Its law holds at one rate only.
		change = claim.Unchanged
	}
	p := t.Problem(r.Setting, 0, change)
	law := claim.Must(asymptotics.Of(p, nil))
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		want, tolerance := r.Values[name], usual
		if name == "best_k_over_sqrt_q" { // The reference found it by searching a flat minimum.
			tolerance = 1e-5
		}
		t.Add(check.Close(labelOf(p)+": "+name, law.Value(name), want, tolerance*want,
			"ten times the reference's own accuracy"))
	}
}
