package selftrain

// Method names one way to train on unlabelled points.
type Method string

// The methods.
const (
	Vanilla     Method = "vanilla"      // cross-entropy on the pseudo label
	UVTE        Method = "uvte"         // undiscounted vanilla temporal ensemble: every prediction votes
	AnCon       Method = "ancon"        // only confident predictions vote
	AnConCounts Method = "ancon-counts" // as the authors' code: earlier votes, not normalised
	ELR         Method = "elr"          // early-learning regularisation
	GCE         Method = "gce"          // generalised cross-entropy
	GCEAnCon    Method = "gce-ancon"
	NRC         Method = "nrc" // neighbourhood reciprocity clustering
	NRCAnCon    Method = "nrc-ancon"

	// As the authors' code combines them: on earlier votes, not normalised.
	GCEAnConCounts Method = "gce-ancon-counts"
	NRCAnConCounts Method = "nrc-ancon-counts"
)

// Methods returns every method.
func Methods() []Method {
	return []Method{
		Vanilla, UVTE, AnCon, AnConCounts, ELR, GCE, GCEAnCon, GCEAnConCounts, NRC, NRCAnCon, NRCAnConCounts,
	}
}

// Votes reports whether the method keeps a temporal ensemble.
func (m Method) Votes() bool { return m != Vanilla && m != ELR && m != GCE && m != NRC }

// NeedsNeighbours reports whether the method reads [Settings.Neighbours].
func (m Method) NeedsNeighbours() bool { return m == NRC || m == NRCAnCon || m == NRCAnConCounts }

func (m Method) rawCounts() bool {
	return m == AnConCounts || m == GCEAnConCounts || m == NRCAnConCounts
}

// Settings are the parameters of all methods. Each reads those that it needs.
type Settings struct {
	Descent
	Lambda     float64 // weight of the ensemble in the target, in [0, 1]
	Beta       float64 // memory of the threshold, in [0, 1]
	GCEPower   float64 // q, in (0, 1]
	ELRWeight  float64
	Neighbours [][]int // from [Nearest]
}

// Defaults returns the authors' λ, β and q, and our choice of the rest.
func Defaults() Settings {
	return Settings{Descent: Descent{Step: 0.1, Decay: 0.001}, Lambda: 0.3, Beta: 0.9, GCEPower: 0.8, ELRWeight: 3}
}
