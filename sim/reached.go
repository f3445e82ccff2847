package sim

import "github.com/margincheck/margincheck/model"

// ReachedSpectrum returns the spectrum that a run in dimension d really has, with
// a whole number of coordinates in each group.
func ReachedSpectrum(s model.Spectrum, d int) (reached model.Spectrum, _ error) {
	if err := s.Validate(); err != nil {
		return reached, err
	}
	groups, err := roundGroupSizes(&s, d)
	for _, g := range groups {
		reached.Groups = append(reached.Groups, g.Group)
	}
	return reached, err
}
