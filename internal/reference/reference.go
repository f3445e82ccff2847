// Package reference decodes the outside values that package golden embeds.
package reference

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/golden"
	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
)

// Load decodes one file, such as "limit.json".
func Load[T any](name string) (value T, err error) {
	data, err := golden.Reference.ReadFile("reference/" + name)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return value, fmt.Errorf("reference values %s: %w", name, err)
	}
	return value, nil
}

// Setting is a problem, as the files write it.
type Setting struct {
	Rule, Policy       string
	Eta, Delta, M0, Q0 float64

	Noise, Spectrum string
	EtaSchedule     string `json:"eta_schedule"`
	Decay           float64
	Mixture         *model.Mixture
}

func (s Setting) String() string { return fmt.Sprintf("%s η=%g %s", s.Rule, s.Eta, s.Policy) }

// Problem builds the problem, for a run up to the horizon.
func (s Setting) Problem(ctx context.Context, horizon float64) (model.Problem, error) {
	p := model.Problem{Eta: s.Eta, Delta: s.Delta, M0: s.M0, Q0: s.Q0, Decay: s.Decay, Mixture: s.Mixture}
	p, err := catalog.WithSetting(p, catalog.Setting{
		Rule: s.Rule, LabelNoise: s.Noise, EtaSchedule: s.EtaSchedule, Spectrum: s.Spectrum, Horizon: horizon,
	})
	if err != nil || s.Policy == "" {
		return p, err
	}
	p, _, err = catalog.WithPolicy(ctx, p, s.Policy, horizon)
	return p, err
}

// LimitCase is one entry of limit.json. A row holds "t" and quantities by name.
type LimitCase struct {
	Setting
	Rows []map[string]float64
}

// SettingLimits returns the limits of noise.json, and those of structured.json that have a spectrum.
func SettingLimits() ([]LimitCase, error) {
	noisy, err := Load[struct{ Limit []LimitCase }]("noise.json")
	if err != nil {
		return nil, err
	}
	structured, err := Load[[]LimitCase]("structured.json")
	spectra := slices.DeleteFunc(structured, func(c LimitCase) bool { return c.Spectrum == "" })
	return append(noisy.Limit, spectra...), err
}

// Times returns the time of each row.
func (c LimitCase) Times() (times []float64) {
	for _, row := range c.Rows {
		times = append(times, row["t"])
	}
	return times
}

// FluctuationCase is one entry of fluctuations.json.
type FluctuationCase struct {
	Setting
	T      float64
	Spread map[string]float64 `json:"sqrt_d_times_sd"`
}

// Fluctuations returns the spreads of fluctuations.json and of noise.json.
func Fluctuations() ([]FluctuationCase, error) {
	cases, err := Load[[]FluctuationCase]("fluctuations.json")
	if err != nil {
		return nil, err
	}
	noisy, err := Load[struct{ Fluctuations []FluctuationCase }]("noise.json")
	return append(cases, noisy.Fluctuations...), err
}

// Published is published.json.
type Published struct {
	Setting
	Horizon     float64
	Error, Cost []PublishedRow
}

// PublishedRow holds the values of each family of policies at one budget or price.
type PublishedRow struct {
	Budget, Delta    float64
	Published, Exact map[string]float64
}

// BiasCase is one entry of bias.json.
type BiasCase struct {
	Setting
	T    float64
	Bias map[string]float64 `json:"d_times_bias"`
}
