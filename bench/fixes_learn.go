package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"docket/internal/rank"
)

// The settings of training, chosen by validation without the held-out projects.
const (
	sampledCommits = 1500 // unlabelled ones, of each project
	othersPerFix   = 10   // how much they count, beside the labelled ones
	fewLabels      = 4    // up to so many in a project count in full
	epochs         = 12
	batchSize      = 512
	learningRate   = 0.05
	leastWeight    = 0.02 // a smaller one is not shipped
	likelyShare    = 0.04 // of the commits of the median project reach rank.LikelyScore
)

// A model has a weight for each feature of a corpus.
type model []float64

func (m model) sum(e *example) (sum float64) {
	for i, id := range e.Features {
		sum += m[id] * float64(e.Values[i])
	}
	return sum
}

// A lesson is an example, and how much it counts.
type lesson struct {
	*example
	weight  float64
	project int
}

// lessons samples the projects. One with many labels counts for more, though not
// in proportion. An unlabelled commit that announces a fix may well be one, and
// so counts half.
func lessons(projects []*project, announced int32, random *rand.Rand) []lesson {
	const copies = 4 // of each fix, so that every batch has some
	var all []lesson
	for i, p := range projects {
		fixes := float64(len(p.silent))
		perFix := math.Sqrt(fewLabels / max(fewLabels, fixes))
		sample := random.Perm(len(p.examples))[:min(len(p.examples), sampledCommits)]
		perOther := perFix * fixes * othersPerFix / float64(len(sample))
		for _, n := range sample {
			switch e := &p.examples[n]; {
			case e.fix:
			case slices.Contains(e.Features, announced):
				all = append(all, lesson{e, perOther / 2, i})
			default:
				all = append(all, lesson{e, perOther, i})
			}
		}
		for n := range p.examples {
			if e := &p.examples[n]; e.fix {
				all = append(all, slices.Repeat([]lesson{{e, perFix / copies, i}}, copies)...)
			}
		}
	}
	return all
}

// penalty is how hard a weight is pulled to its prior: the narrower its feature,
// the more evidence it takes.
func penalty(feature string) float64 {
	switch _, detail, _ := strings.Cut(feature, "/"); detail[0] {
	case '@':
		return 25
	case '#':
		return 8
	default:
		return 4
	}
}

// prior is what a weight is expected to be before any label is seen.
func prior(feature string) float64 {
	group, detail, _ := strings.Cut(feature, "/")
	trust := map[string]float64{"subject": 1, "body": 0.6, "changelog": 0.7, "comments": 0.4, "tests": 0.3, "added": 0.15, "names": 0.15}
	worth := map[string]float64{"#advisory": 2.5, "#flaw": 2, "#weakness": 0.8, "#surface": 0.4}
	others := map[string]float64{
		"announced/in-subject": 3, "announced/with-code": 1.5, "guard/added": 1, "guard/tightened": 1, "shape/files>=1": 1.5,
		"later-changelog/any": 2, "later-message/any": 1, "with-tests/any": 0.3, "reverted/any": -0.5,
	}
	return trust[group]*worth[detail] + others[feature]
}

// train fits a logistic regression with Adam. Each project has an intercept of
// its own, so that the weights learn only what sets a fix apart within a project.
func train(table featureTable, projects []*project) model {
	features := table.names
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // for sampling
	all := lessons(projects, table.index["announced/with-code"], random)
	size := len(features) + len(projects)
	weights, penalties, priors := make(model, size), make([]float64, size), make([]float64, size)
	for i, name := range features {
		priors[i] = prior(name)
		weights[i] = priors[i]
		penalties[i] = penalty(name) / float64(len(all))
	}
	for i := range projects {
		weights[len(features)+i] = -5
	}
	gradient, optimizer := make([]float64, size), newAdam(size)
	steps := float64(epochs * (len(all)/batchSize + 1))
	for range epochs {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for batch := range slices.Chunk(all, batchSize) {
			for i, weight := range weights {
				gradient[i] = penalties[i] * (weight - priors[i]) * float64(len(batch))
			}
			for _, l := range batch {
				intercept := len(features) + l.project
				miss := 1 / (1 + math.Exp(-weights.sum(l.example)-weights[intercept]))
				if l.fix {
					miss--
				}
				gradient[intercept] += l.weight * miss
				for i, id := range l.Features {
					gradient[id] += l.weight * miss * float64(l.Values[i])
				}
			}
			optimizer.step(weights, gradient, learningRate*(1-optimizer.steps/steps))
		}
	}
	return weights[:len(features)].rounded()
}

// rounded returns the model as it is shipped.
func (m model) rounded() model {
	for i, weight := range m {
		if m[i] = math.Round(weight*100) / 100; math.Abs(m[i]) < leastWeight {
			m[i] = 0
		}
	}
	return m
}

type adam struct {
	mean, variance []float64
	steps          float64
}

func newAdam(size int) *adam {
	return &adam{mean: make([]float64, size), variance: make([]float64, size)}
}

func (a *adam) step(weights, gradient []float64, rate float64) {
	const meanDecay, varianceDecay, epsilon = 0.9, 0.999, 0.02
	a.steps++
	rate *= math.Sqrt(1-math.Pow(varianceDecay, a.steps)) / (1 - math.Pow(meanDecay, a.steps))
	for i, g := range gradient {
		a.mean[i] += (1 - meanDecay) * (g - a.mean[i])
		a.variance[i] += (1 - varianceDecay) * (g*g - a.variance[i])
		weights[i] -= rate * a.mean[i] / (math.Sqrt(a.variance[i]) + epsilon)
	}
}

// write prints the model as the weights of package rank.
func (m model) write(w io.Writer, c *corpus) {
	var cuts []float64
	for _, p := range c.projects {
		sums := m.sums(p)
		slices.Sort(sums)
		cuts = append(cuts, sums[int(float64(len(sums))*(1-likelyShare))])
	}
	slices.Sort(cuts)
	fmt.Fprintf(w, "# Written by \"go run ./bench fixes-train --all\". Do not edit.\n%s %.2f\n", rank.Bias, -cuts[len(cuts)/2])
	for _, name := range slices.Sorted(slices.Values(c.features.names)) {
		if weight := m[c.features.index[name]]; weight != 0 {
			fmt.Fprintf(w, "%s %.2f\n", name, weight)
		}
	}
}

func (m model) sums(p *project) []float64 {
	sums := make([]float64, len(p.examples))
	for i := range sums {
		sums[i] = m.sum(&p.examples[i])
	}
	return sums
}
