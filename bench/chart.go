package main

import (
	"fmt"
	"strings"

	"github.com/winsql/winsql/internal/render"
)

// The layout of the chart, in pixels.
const (
	chartWidth = 760
	labelWidth = 180
	barsWidth  = 420
	barHeight  = 11
	groupGap   = 9
	headHeight = 56
)

var engineColors = map[string]string{"winsql": "#0072b2", "duckdb": "#e69f00", "polars": "#999999"}

// chart draws the times as SVG: a group of bars for each query, scaled to its slowest engine.
func (r *results) chart(rows int) string {
	var svg strings.Builder
	text := func(x, y int, attributes, content string) {
		fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, attributes, content)
	}
	bar := func(x, y, width int, engine string) {
		fmt.Fprintf(&svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", x, y, width, barHeight-1, engineColors[engine])
	}
	groupHeight := len(r.engines)*barHeight + groupGap
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%%" height="100%%" fill="white"/>
`, chartWidth, headHeight+len(r.queries)*groupHeight)
	text(10, 20, `font-size="14" font-weight="bold"`, "Time on "+render.Count(int64(rows), "row")+" (shorter is better; each query has its own scale)")
	text(chartWidth-10, 44, `text-anchor="end"`, "ratio to the faster peer")
	for i, engine := range r.engines {
		bar(labelWidth+i*90, 35, barHeight, engine)
		text(labelWidth+i*90+barHeight+4, 44, "", engine)
	}
	for i, query := range r.queries {
		top, slowest := headHeight+i*groupHeight, 0.0
		for _, engine := range r.engines {
			slowest = max(slowest, r.at(query, engine).Seconds)
		}
		text(labelWidth-8, top+groupHeight/2, `text-anchor="end"`, query)
		text(chartWidth-10, top+groupHeight/2, `text-anchor="end" font-weight="bold"`, formatRatio(r.ratio(query)))
		for j, engine := range r.engines {
			if seconds := r.at(query, engine).Seconds; seconds > 0 {
				width := max(1, int(barsWidth*seconds/slowest))
				bar(labelWidth, top+j*barHeight, width, engine)
				text(labelWidth+width+4, top+(j+1)*barHeight-2, `font-size="10"`, formatSeconds(seconds))
			}
		}
	}
	return svg.String() + "</svg>\n"
}
