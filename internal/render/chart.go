package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guptarohit/asciigraph"
)

// Chart is a line chart.
type Chart struct {
	Title         string
	Series        []Series               // at least one and at most MaxSeries
	LabelX        func(x float64) string // spells a place on the horizontal axis
	Width, Height int                    // of the terminal
	Color         bool
}

// Series is one line of a chart. It has at least one point.
type Series struct {
	Name   string
	Points []Point // finite, in any order
}

// Point is a point of a line.
type Point struct{ X, Y float64 }

// MaxSeries is the most lines that a chart can tell apart.
const MaxSeries = 12

var (
	lineColors = [MaxSeries]asciigraph.AnsiColor{33, 208, 34, 196, 135, 37, 205, 178, 94, 244, 112, 63}
	// lineMarks tell the lines apart when there is no colour.
	lineMarks = [MaxSeries]string{"─", "*", "o", "+", "x", "#", "=", "%", "@", "~", "^", "."}
)

// extent is the range of an axis. Its arithmetic is in halves, so that no difference overflows.
type extent struct{ low, high float64 }

func (e extent) with(v float64) extent { return extent{min(e.low, v), max(e.high, v)} }

// share returns how far along the range v lies, from 0 to 1.
func (e extent) share(v float64) float64 {
	if e.high/2 == e.low/2 {
		return 0
	}
	return (v/2 - e.low/2) / (e.high/2 - e.low/2)
}

func (e extent) at(share float64) float64 { return e.low*(1-share) + e.high*share }

// label spells a place in the range with enough digits to tell it from its neighbours.
func (e extent) label(share float64) string {
	v, span := e.at(share), e.high-e.low
	if span == 0 || span < 1e-6 || max(-e.low, e.high) >= 1e12 {
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(span)))), 64)
}

func (c Chart) String() string {
	x, y := extent{math.Inf(1), math.Inf(-1)}, extent{math.Inf(1), math.Inf(-1)}
	for _, series := range c.Series {
		for _, p := range series.Points {
			x, y = x.with(p.X), y.with(p.Y)
		}
	}
	labelX := func(share float64) string { return truncate(Escape(c.LabelX(x.at(share))), 20) }
	// The last label of the horizontal axis is centred on the edge.
	xLabel, yLabel := widthOf(labelX(1)), max(len(y.label(0)), len(y.label(1)), len(y.label(1.0/3)))
	width := min(max(c.Width-yLabel-xLabel/2-6, 10), 200)

	lines := make([][]float64, len(c.Series))
	for i, series := range c.Series {
		lines[i] = resample(series.Points, x, y, width)
	}
	options := []asciigraph.Option{
		asciigraph.Height(min(max(c.Height-9, 4), 20)), asciigraph.YAxisValueFormatter(y.label),
		asciigraph.XAxisRange(0, 1), asciigraph.XAxisValueFormatter(labelX),
		asciigraph.XAxisTickCount(min(max(width/(xLabel+4), 2), 5)),
	}
	if c.Color {
		options = append(options, asciigraph.SeriesColors(lineColors[:]...))
	} else {
		marks := []asciigraph.CharSet{asciigraph.DefaultCharSet}
		for _, mark := range lineMarks[1:] {
			marks = append(marks, asciigraph.CreateCharSet(mark))
		}
		options = append(options, asciigraph.SeriesChars(marks...))
	}
	title := Bold.Paint(truncate(Escape(c.Title), c.Width), c.Color)
	return title + "\n" + asciigraph.PlotMany(lines, options...) + "\n" + c.legend() + "\n"
}

// resample gives the height of a line, from 0 to 1, at each of width places: the mean of the points
// that fall there, a straight line between such places, and NaN beyond its ends.
func resample(points []Point, x, y extent, width int) []float64 {
	sums, counts := make([]float64, width), make([]float64, width)
	for _, p := range points {
		place := int(math.Round(x.share(p.X) * float64(width-1)))
		sums[place] += y.share(p.Y)
		counts[place]++
	}
	heights := slices.Repeat([]float64{math.NaN()}, width)
	previous := -1
	for place, count := range counts {
		if count == 0 {
			continue
		}
		heights[place] = sums[place] / count
		for between := previous + 1; previous >= 0 && between < place; between++ {
			heights[between] = heights[previous] + (heights[place]-heights[previous])*float64(between-previous)/float64(place-previous)
		}
		previous = place
	}
	return heights
}

func (c Chart) legend() string {
	var legend strings.Builder
	used := 0
	for i, series := range c.Series {
		key, name := strings.Repeat(lineMarks[i], 2), truncate(Escape(series.Name), 30)
		if c.Color {
			key = lineColors[i].String() + "──" + asciigraph.Default.String()
		}
		width := widthOf(name) + 5
		if used += width; used > c.Width && i > 0 {
			legend.WriteString("\n")
			used = width
		}
		legend.WriteString("  " + key + " " + name)
	}
	return legend.String()
}
