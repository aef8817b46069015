package feed

import (
	"strconv"
	"strings"

	gocvss20 "github.com/pandatix/go-cvss/20"
	gocvss30 "github.com/pandatix/go-cvss/30"
	gocvss31 "github.com/pandatix/go-cvss/31"
	gocvss40 "github.com/pandatix/go-cvss/40"

	"docket/internal/vuln"
)

// ScoreVector scores a CVSS vector of version 2.0, 3.0, 3.1 or 4.0. It reports
// false for one that is not valid.
func ScoreVector(vector string) (vuln.CVSS, bool) {
	vector = strings.TrimSpace(vector)
	switch prefix, _, _ := strings.Cut(vector, "/"); prefix {
	case "CVSS:4.0":
		return score("4.0", vector, gocvss40.ParseVector, (*gocvss40.CVSS40).Score)
	case "CVSS:3.1":
		return score("3.1", vector, gocvss31.ParseVector, (*gocvss31.CVSS31).BaseScore)
	case "CVSS:3.0":
		return score("3.0", vector, gocvss30.ParseVector, (*gocvss30.CVSS30).BaseScore)
	}
	vector = strings.TrimPrefix(strings.Trim(vector, "()"), "CVSS:2.0/")
	return score("2.0", vector, gocvss20.ParseVector, (*gocvss20.CVSS20).BaseScore)
}

func score[V any](version, vector string, parse func(string) (V, error), rate func(V) float64) (vuln.CVSS, bool) {
	parsed, err := parse(vector)
	if err != nil {
		return vuln.CVSS{}, false
	}
	return vuln.CVSS{Version: version, Vector: vector, Score: rate(parsed)}, true
}

// cvssData is a score as NVD and CVE 5 write it.
type cvssData struct {
	Vector string `json:"vectorString"`
	Score  scalar `json:"baseScore"`
}

// offerData offers the stated score or, failing that, the vector's.
func (b *builder) offerData(version string, data cvssData, primary bool) {
	if data == (cvssData{}) {
		return
	}
	if stated, ok := parseNumber(string(data.Score), 10); ok {
		b.offerScore(vuln.CVSS{Version: version, Vector: data.Vector, Score: stated}, primary)
	} else if scored, ok := ScoreVector(data.Vector); ok {
		b.offerScore(scored, primary)
	}
}

// offerScore keeps the score of the newest CVSS version. Within a version, the
// primary source wins, and then the score that came first.
func (b *builder) offerScore(offer vuln.CVSS, primary bool) {
	if offer.Version > b.CVSS.Version || offer.Version == b.CVSS.Version && primary && !b.primaryScore {
		b.CVSS, b.primaryScore = offer, primary
	}
}

// parseNumber reads a number from 0 to most, with a decimal point or comma.
func parseNumber(text string, most float64) (float64, bool) {
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return n, err == nil && n >= 0 && n <= most
}
