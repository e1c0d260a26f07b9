package planner

import (
	"slices"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/planner/plan"
)

// splitDistinct runs aggregates that all say DISTINCT of the same arguments as plain aggregates over
// the distinct rows, which takes less memory and uses all cores.
func (o *optimizer) splitDistinct(root plan.Node) plan.Node {
	plan.WalkNodes(root, func(node plan.Node) {
		outer, ok := node.(*plan.Aggregate)
		if !ok || len(outer.Calls) == 0 {
			return
		}
		args := outer.Calls[0].Args
		differs := func(call plan.AggregateCall) bool {
			return call.Plain == nil || call.Plain.Ordered || call.Function.Ordered || call.Filter != nil || len(call.Order) > 0 ||
				!slices.Equal(call.Args, args) || !call.Plain.Result.Equal(call.Function.Result) ||
				!slices.EqualFunc(call.Plain.Params, call.Function.Params, vector.Type.Equal)
		}
		if slices.ContainsFunc(outer.Calls, differs) {
			return
		}
		outer.Input = &plan.Aggregate{Input: outer.Input, Keys: distinctColumns(slices.Concat(outer.Keys, args))}
		for i := range outer.Calls {
			call := &outer.Calls[i]
			call.Function, call.Plain = call.Plain, nil
		}
	})
	return root
}
