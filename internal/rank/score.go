package rank

import (
	_ "embed"
	"math"
	"strconv"
	"strings"
	"sync"
)

// Bias names the weight that every commit starts from.
const Bias = "bias"

// weightsText is written by "go run ./bench fixes-train".
//
//go:embed weights.txt
var weightsText string

var weights = sync.OnceValue(func() map[string]float64 {
	table := map[string]float64{}
	for line := range strings.Lines(weightsText) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if weight, err := strconv.ParseFloat(number, 64); err == nil {
			table[name] = weight
		}
	}
	return table
})

// spread flattens the curve from sums to scores, so that the best differ visibly.
const spread = 2

func (c *Commit) score(list *featureList) {
	c.describe(list)
	table := weights()
	sum := table[Bias]
	for _, f := range list.features {
		sum += table[f.Name] * f.Value
	}
	c.Score = 100 / (1 + math.Exp(-sum/spread))
}
