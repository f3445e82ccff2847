package evidence

// Headline holds the numbers of a main result as d grows. No verdict rests on it.
type Headline struct {
	Title string // what is shown, in words
	Dims  []int
	Rows  []Trend
}

// Trend is one measured number at each of a [Headline]'s dimensions, beside the theory's.
type Trend struct {
	Name    string
	Got, SE []float64
	Want    float64
}

// Add appends the value at the next dimension.
func (t *Trend) Add(got, se float64) { t.Got, t.SE = append(t.Got, got), append(t.SE, se) }
