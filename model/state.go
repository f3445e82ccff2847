package model

import (
	"fmt"
	"math"
)

// State is what a policy may read besides the margin. Overlap and Perp depend
// on the teacher, so a policy that reads them is an oracle (see [Blind]).
type State struct {
	T       float64 // time: samples seen, over d
	Norm2   float64 // q = |w|²/d
	Queries float64 // labels bought, over d
	Overlap float64 // m = w·β/d
	Perp    float64 // √(q − m²), which keeps the digits of a small angle
	Memory  *Memory // the variables of a [Remembering] policy, which must not change them; otherwise unused
}

// Angle returns the angle θ = arccos(m/√q) between the student and the teacher, in [0, π].
func (s State) Angle() float64 { return math.Atan2(s.Perp, s.Overlap) }

// Point holds the quantities at one time. A value that does not exist is NaN.
type Point struct {
	T        float64
	Overlap  float64 // m
	Norm2    float64 // q
	Error    float64 // θ/π, the chance of a wrong prediction
	Queries  float64 // labels bought, over d
	Mistakes float64 // wrong predictions on unqueried samples, over d
	Cost     float64 // Mistakes + Δ·Queries
	Memory   Memory  `json:",omitzero"` // the variables of a [Remembering] policy
}

// State returns what a policy sees at this point. It reads the angle from Error,
// which keeps its digits where Overlap does not.
func (p Point) State() State {
	sin, cos := math.Sincos(math.Pi * p.Error)
	root := math.Sqrt(p.Norm2)
	return State{T: p.T, Norm2: p.Norm2, Queries: p.Queries, Overlap: root * cos, Perp: root * sin, Memory: &p.Memory}
}

// Quantity names one field of a [Point].
type Quantity int

// The quantities, in the order of every table.
const (
	Overlap Quantity = iota
	Norm2
	Error
	Queries
	Mistakes
	Cost
)

// VariableQuantity returns the quantity that stands for Point.Memory[i].
func VariableQuantity(i int) Quantity { return Cost + 1 + Quantity(i) }

// Quantities returns the quantities that every problem has, in the order of every table.
func Quantities() []Quantity {
	return []Quantity{Overlap, Norm2, Error, Queries, Mistakes, Cost}
}

// Quantities returns those of every problem, and then one for each variable of the policy.
func (p Problem) Quantities() []Quantity {
	quantities := Quantities()
	for i := range Variables(p.Policy) {
		quantities = append(quantities, VariableQuantity(i))
	}
	return quantities
}

// QuantityName returns the name that tables and JSON use for one of [Problem.Quantities].
func (p Problem) QuantityName(q Quantity) string {
	if q > Cost {
		return Variables(p.Policy)[q-VariableQuantity(0)].Name
	}
	return q.String()
}

// String returns the name of one of [Quantities]. Only [Problem.QuantityName] knows that of a variable.
func (q Quantity) String() string {
	if q < Overlap || q > Cost {
		return fmt.Sprintf("Quantity(%d)", int(q))
	}
	return [...]string{"m", "q", "error", "queries", "mistakes", "cost"}[q]
}

// Get returns one of [Problem.Quantities].
func (p Point) Get(q Quantity) float64 { return *p.field(q) }

// Set changes one of [Problem.Quantities].
func (p *Point) Set(q Quantity, value float64) { *p.field(q) = value }

func (p *Point) field(q Quantity) *float64 {
	if q > Cost {
		return &p.Memory[q-VariableQuantity(0)]
	}
	return [...]*float64{&p.Overlap, &p.Norm2, &p.Error, &p.Queries, &p.Mistakes, &p.Cost}[q]
}
