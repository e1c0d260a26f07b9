package winsql

import "database/sql/driver"

// lastArgument takes off a last argument of type T. The native API reaches a connection by passing
// one, since that is the only way that works through a *sql.DB, a *sql.Conn and a *sql.Tx alike.
func lastArgument[T any](args []driver.NamedValue) (last T, rest []driver.NamedValue, ok bool) {
	if len(args) > 0 {
		if last, ok = args[len(args)-1].Value.(T); ok {
			return last, args[:len(args)-1], true
		}
	}
	return last, args, false
}
