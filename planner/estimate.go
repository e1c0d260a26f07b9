package planner

import "github.com/winsql/winsql/planner/plan"

// estimate is a guess at the size of a node. It comes from row counts alone, on the assumption that
// a join follows a foreign key into the smaller table.
type estimate struct {
	rows       float64
	unfiltered float64 // the rows of the largest table under the node
}

const (
	unknownRows      = 1000
	mostRows         = 1e30 // keeps products finite
	rowsPerGroup     = 10
	elementsPerArray = 5
)

func sized(rows float64) estimate { return estimate{max(1, rows), max(1, rows)} }

func (e estimate) scaled(fraction float64) estimate {
	return estimate{min(max(1, e.rows*fraction), mostRows), e.unfiltered}
}

func (e estimate) joined(other estimate, fraction float64) estimate {
	return estimate{e.rows, max(e.unfiltered, other.unfiltered)}.scaled(other.rows * fraction)
}

// keySelectivity returns the fraction of pairs that an equality between two nodes keeps.
func keySelectivity(a, b estimate) float64 { return 1 / min(a.unfiltered, b.unfiltered) }

// selectivity returns the fraction of rows that a condition keeps.
func selectivity(condition plan.Expr) float64 {
	logical, ok := condition.(*plan.Logical)
	switch {
	case isEquality(condition):
		return 0.1
	case !ok:
		return 0.4
	}
	all, sum := 1.0, 0.0
	for _, arg := range logical.Args {
		fraction := selectivity(arg)
		all, sum = all*fraction, sum+fraction
	}
	if logical.Or {
		return min(sum, 0.9)
	}
	return max(all, 0.01)
}

func estimateRows(node plan.Node) estimate {
	var inputs []estimate
	for _, input := range node.Inputs() {
		inputs = append(inputs, estimateRows(*input))
	}
	return estimateFrom(node, inputs)
}

// estimateFrom estimates a node, given the estimates of its inputs.
func estimateFrom(node plan.Node, inputs []estimate) estimate {
	switch node := node.(type) {
	case *plan.Scan:
		return sized(float64(node.Source.Rows()))
	case *plan.Values:
		return sized(float64(len(node.Rows)))
	case *plan.Range:
		return sized((numberOr(node.End, unknownRows) - numberOr(node.Start, 0)) / max(1, numberOr(node.Step, 1)))
	case *plan.SharedScan:
		return sized(node.Source.Rows)
	case *plan.WorkScan, *plan.Recursive:
		return sized(unknownRows)
	case *plan.Filter:
		return inputs[0].scaled(selectivity(node.Condition))
	case *plan.Limit:
		return estimate{max(1, min(inputs[0].rows, numberOr(node.Count, mostRows))), inputs[0].unfiltered}
	case *plan.Aggregate:
		if len(node.Keys) == 0 {
			return sized(1)
		}
		return sized(inputs[0].rows / rowsPerGroup)
	case *plan.Explode:
		return sized(inputs[0].rows * elementsPerArray)
	case *plan.Union:
		var rows float64
		for _, input := range inputs {
			rows += input.rows
		}
		return sized(rows)
	case *plan.Join:
		return estimateJoin(node, inputs[0], inputs[1])
	}
	return inputs[0]
}

func estimateJoin(join *plan.Join, left, right estimate) estimate {
	if join.Kind >= plan.SingleJoin {
		return left
	}
	fraction := 1.0
	if len(join.Keys) > 0 || join.Condition != nil && plan.Contains(join.Condition, isEquality) {
		fraction = keySelectivity(left, right)
	} else if join.Condition != nil {
		fraction = selectivity(join.Condition)
	}
	size := left.joined(right, fraction)
	if join.Kind.PadsRight() {
		size.rows = max(size.rows, left.rows)
	}
	if join.Kind.PadsLeft() {
		size.rows = max(size.rows, right.rows)
	}
	return size
}

// numberOr returns the value of an integer constant, or otherwise for any other expression.
func numberOr(e plan.Expr, otherwise float64) float64 {
	if constant, ok := e.(*plan.Constant); ok && !constant.Value.Null {
		return float64(constant.Value.Word)
	}
	return otherwise
}
