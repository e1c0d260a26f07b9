package function

import "github.com/winsql/winsql/internal/vector"

// TimeWindowType is the type of Spark's window and session_window, which the planner builds.
var TimeWindowType = vector.StructOf(vector.Field{Name: "start", Type: timestampType}, vector.Field{Name: "end", Type: timestampType})

func init() {
	register("Time windows", define("window_time(window)", "The last microsecond of a time window.", bindWindowTime))
}

func bindWindowTime(call Call) (*Bound, error) {
	if !call.Args[0].Type.Equal(TimeWindowType) {
		return nil, call.wrongArgument(0, "the result of window or session_window")
	}
	return perRow(func(r row) (int64, error) {
		ends := r.args[0].Children[1]
		if ends.IsNull(r.i) {
			return 0, errNull
		}
		return orFail(ends.Words[r.i]-1, ends.Words[r.i]-1 < ends.Words[r.i], errTimestampOverflow)
	}).bound(timestampType, TimeWindowType), nil
}
