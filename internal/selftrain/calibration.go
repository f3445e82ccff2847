package selftrain

import "math"

// Bin holds the predictions whose confidence lies in one interval.
type Bin struct {
	Count, Correct int
	confidenceSum  float64
}

// Accuracy returns the share of correct predictions, or NaN for an empty bin.
func (b Bin) Accuracy() float64 { return float64(b.Correct) / float64(b.Count) }

// Confidence returns the mean confidence, or NaN for an empty bin.
func (b Bin) Confidence() float64 { return b.confidenceSum / float64(b.Count) }

// Reliability divides [0, 1] into equal bins, each closed on the right.
type Reliability []Bin

// Add includes one prediction, with a confidence in [0, 1].
func (r Reliability) Add(confidence float64, correct bool) {
	b := &r[max(int(math.Ceil(float64(len(r))*confidence))-1, 0)]
	b.Count++
	b.confidenceSum += confidence
	if correct {
		b.Correct++
	}
}

// Pool includes the predictions of another diagram with the same bins.
func (r Reliability) Pool(other Reliability) {
	for i, b := range other {
		r[i] = Bin{r[i].Count + b.Count, r[i].Correct + b.Correct, r[i].confidenceSum + b.confidenceSum}
	}
}

// ECE returns the expected calibration error, or NaN with no prediction:
//
//	Σ (size of the bin / n) |accuracy − mean confidence|.
func (r Reliability) ECE() float64 {
	var sum, n float64
	for _, b := range r {
		if b.Count > 0 {
			sum += float64(b.Count) * math.Abs(b.Accuracy()-b.Confidence())
			n += float64(b.Count)
		}
	}
	return sum / n
}
