package view

import "strings"

// symbols gives the label for each name that tables and JSON use.
var symbols = map[string]string{
	"t": "time 𝑡", "horizon": "horizon 𝑇", "d": "dimension 𝑑", "n": "samples 𝑛", "m": "overlap 𝑚",
	"q": "squared norm 𝑞", "m0": "initial overlap 𝑚₀", "q0": "initial squared norm 𝑞₀", "error": "error 𝜀",
	"queries": "queries 𝑄", "mistakes": "mistakes 𝑀", "cost": "cost 𝑀 + Δ𝑄",
	"regret": "regret over the Bayes rate", "eta": "learning rate 𝜂", "delta": "price Δ",
	"budget": "budget 𝑄/𝑇", "decay": "decay 𝛾", "lambda": "𝜆", "beta": "𝛽", "epsilon": "𝜀",
	"query_rate": "query rate 𝑄/𝑇", "sd": "standard deviation", "se": "standard error",
	"rms": "rms distance from the limit", "predicted_sd": "predicted standard deviation",
	"ece": "calibration error",

	// The constants of the large-time laws.
	"t_error": "𝑡𝜀", "sqrt_t_error": "𝜀√𝑡", "plateau_error": "plateau of the error 𝜀",
	"plateau_q": "squared norm 𝑞", "error_coefficient": "coefficient of 𝜀", "s": "√𝑞 tan 𝜃",
	"t_threshold_over_sqrt_q": "𝑡𝜅/√𝑞", "norm_coefficient": "coefficient of √𝑞",
	"log_error_per_query": "d ln 𝜀/d𝑄", "queries_per_log_t": "d𝑄/d ln 𝑡", "mistakes_per_log_t": "d𝑀/d ln 𝑡",
	"cost_per_log_t": "cost per ln 𝑡", "regret_per_log_t": "regret per ln 𝑡",
	"queries_coefficient": "coefficient of 𝑄", "mistakes_coefficient": "coefficient of 𝑀",
	"cost_coefficient": "coefficient of the cost", "regret_coefficient": "coefficient of the regret",
	"cost_per_t": "cost per unit of 𝑡", "regret_rate": "regret per unit of 𝑡",
	"error_exponent": "exponent of 𝜀", "cost_exponent": "exponent of the cost",
	"regret_exponent": "exponent of the regret",
}

// mathematics turns a name of a column into a label, and leaves other text alone.
func mathematics(name string) string {
	if symbol, known := symbols[name]; known {
		return symbol
	}
	if stem, statistic, ok := strings.Cut(name, "_"); ok && symbols[stem] != "" && symbols[statistic] != "" {
		return symbols[statistic] + " of the " + symbols[stem]
	}
	if !strings.ContainsAny(name, " :") {
		return strings.ReplaceAll(name, "_", " ")
	}
	return name
}
