package aggregate

// Merger is an associative way to merge states, and the loops that do most of the merging.
//
// The loops are written once, as functions that return them. The compiler inlines a loop that is
// called where it is made, and a named merge within it. So a Merger spelled out like addingFloats has
// loops of its own, without the call per row that one from Merging makes.
type Merger[S any] struct {
	merge   func(earlier, later S) S
	fold    func(total S, states []S) S
	scatter func(totals []S, groups []int32, states []S)
	slide   func(w *slider[S], starts, ends []int32, out []S)
}

// Merging returns the Merger of a function that leaves its operands unchanged.
func Merging[S any](merge func(earlier, later S) S) Merger[S] {
	return Merger[S]{merge, folding(merge), scattering(merge), sliding(merge)}
}

// folding returns a loop that merges states into a total.
func folding[S any](merge func(S, S) S) func(S, []S) S {
	return func(total S, states []S) S {
		// Two chains of merges run side by side.
		var later S
		half := len(states) / 2
		second := states[len(states)-half:]
		for i, state := range states[:len(second)] {
			total, later = merge(total, state), merge(later, second[i])
		}
		if len(states) > 2*half {
			total = merge(total, states[half])
		}
		return merge(total, later)
	}
}

// scattering returns a loop that merges each state into the total of its group.
func scattering[S any](merge func(S, S) S) func([]S, []int32, []S) {
	return func(totals []S, groups []int32, states []S) {
		for i, group := range groups[:len(states)] {
			totals[group] = merge(totals[group], states[i])
		}
	}
}
