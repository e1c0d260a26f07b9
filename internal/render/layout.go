package render

import "slices"

const (
	// gap stands among the shown columns for those that are left out.
	gap = -1
	// readable is the least width that text is shortened to before columns are left out.
	readable = 12
	// wholeText is the width up to which values are not shortened: that of a timestamp.
	wholeText = 19
	// margin is the bar and the spaces that come with each column.
	margin = 3
)

func (t *Table) widthAt(column int) int {
	if column == gap {
		return 1
	}
	return t.widths[column]
}

// layOut widens the columns for the held rows, then fits them to the terminal.
func (t *Table) layOut() {
	least := make([]int, len(t.columns))
	t.shown = make([]int, len(t.columns))
	for i, column := range t.columns {
		values := 1
		for _, row := range t.held {
			values = max(values, row[i].width)
		}
		t.widths[i] = max(t.widths[i], values)
		for _, row := range t.heading {
			t.widths[i] = max(t.widths[i], row[i].width)
		}
		if !column.Numeric {
			values = min(values, wholeText)
		}
		t.shown[i], least[i] = i, min(t.widths[i], max(values, readable))
	}
	if t.options.Width > 0 {
		t.fit(least)
	}
}

// fit keeps the columns that have room at their least widths, taking from both ends since computed
// columns tend to come last, and then shares out the room that is left.
func (t *Table) fit(least []int) {
	room := t.options.Width - 1
	for _, width := range least {
		room -= width + margin
	}
	if room < 0 && len(least) > 1 {
		room = t.options.Width - 1 - (1 + margin) - (least[0] + margin)
		left, right := 1, len(least)
		for fromRight := true; left < right; fromRight = !fromRight {
			next := left
			if fromRight {
				next = right - 1
			}
			if least[next]+margin > room {
				break
			}
			if room -= least[next] + margin; fromRight {
				right--
			} else {
				left++
			}
		}
		t.shown = slices.Replace(t.shown, left, right, gap)
	}
	if room < 0 && !t.columns[0].Numeric {
		least[0] = max(1, least[0]+room)
	}
	for grew := true; grew; {
		grew = false
		for _, column := range t.shown {
			if column != gap && room > 0 && least[column] < t.widths[column] {
				least[column], room, grew = least[column]+1, room-1, true
			}
		}
	}
	t.widths = least
}
