package render

import (
	"fmt"
	"slices"
	"strings"

	"docket/internal/packet"
	"docket/internal/packet/fold"
)

// The size of a chart, in the units of its view box.
const chartWidth, chartHeight = 360, 112

func (h htmlPage) charts(p *packet.Packet) {
	put(h.w, `<div class="charts">`)
	h.riskChart(p)
	if len(p.Trend) > 1 {
		h.trendChart(p.Trend)
	}
	put(h.w, "</div>\n")
}

func (h htmlPage) figure(caption string, series []string, draw func()) {
	fmt.Fprintf(h.w, `<figure><figcaption>%s</figcaption><svg viewBox="0 0 %d %d" role="img" aria-label="%[1]s">`, caption, chartWidth, chartHeight)
	draw()
	put(h.w, `</svg><p class="key">`)
	for _, name := range series {
		put(h.w, `<span class="`, seriesClass(name), `">`, name, "</span> ")
	}
	put(h.w, "</p></figure>")
}

func seriesClass(name string) string { return "s-" + strings.ReplaceAll(name, " ", "-") }

func (h htmlPage) riskChart(p *packet.Packet) {
	const left, right = 62.0, 40.0
	var series []string
	for _, state := range packet.States() {
		if p.Tally(state) > 0 {
			series = append(series, string(state))
		}
	}
	longest := slices.MaxFunc(p.Risk, func(a, b packet.RiskRow) int { return a.Total - b.Total }).Total
	unit, pitch := (chartWidth-left-right)/float64(longest), chartHeight/float64(len(p.Risk))
	h.figure("Findings by priority and state", series, func() {
		for i, row := range p.Risk {
			x, y := left, pitch*float64(i)
			fmt.Fprintf(h.w, `<text x="0" y="%.1f">%s</text>`, y+pitch*0.6, capitalize(strings.ToLower(ratingOf(row.Rating).text)))
			for _, state := range packet.States() {
				if width := unit * float64(row.States[state]); width > 0 {
					fmt.Fprintf(h.w, `<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, seriesClass(string(state)), x, y+pitch*0.15, width, pitch*0.65)
					x += width
				}
			}
			fmt.Fprintf(h.w, `<text x="%.1f" y="%.1f">%d</text>`, x+5, y+pitch*0.6, row.Total)
		}
	})
}

func (h htmlPage) trendChart(trend []fold.Point) {
	const top, bottom, maxLabels, widestBar = 13.0, 16.0, 6, 44.0
	series := []string{"open", "unconfirmed", "resolved"}
	tallest := 1
	for _, point := range trend {
		tallest = max(tallest, point.Open+point.Unconfirmed+point.Resolved)
	}
	unit, pitch := (chartHeight-top-bottom)/float64(tallest), chartWidth/float64(len(trend))
	width, labelEvery := min(pitch*0.7, widestBar), (len(trend)+maxLabels-1)/maxLabels
	h.figure("Findings at the end of each pass", series, func() {
		for i, point := range trend {
			middle, y := pitch*(float64(i)+0.5), chartHeight-bottom
			for s, n := range []int{point.Open, point.Unconfirmed, point.Resolved} {
				height := unit * float64(n)
				y -= height
				fmt.Fprintf(h.w, `<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, seriesClass(series[s]), middle-width/2, y, width, height)
			}
			if (len(trend)-1-i)%labelEvery == 0 {
				fmt.Fprintf(h.w, `<text class="mid" x="%.1f" y="%.1f">%d open</text><text class="mid" x="%[1]f" y="%[4]d">Pass %d</text>`,
					middle, y-4, point.Open, chartHeight-3, point.Pass)
			}
		}
	})
}
