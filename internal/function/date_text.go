package function

import (
	"github.com/winsql/winsql/internal/timepattern"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Dates and times",
		define("date_format(t, pattern)", "Prints a timestamp by a pattern such as 'yyyy-MM-dd HH:mm'.", formatting(timepattern.Java)),
		define("strftime(t, format)", "Prints a timestamp by a C format such as '%Y-%m-%d'.", formatting(timepattern.C)),
		define("from_unixtime(seconds [, pattern])", "Prints the time that many seconds after 1970.", takes(longType, textType).givesFresh(textType, func() code {
			return printing(timepattern.Java, vector.MicrosPerSecond)
		})),
		define("to_date(s [, pattern])", "Reads a date, by a pattern or as a cast does.", bindToDate),
		define("try_to_date(s [, pattern])", "The same, or NULL if s does not fit.", tolerant(bindToDate)),
		define("to_timestamp(s [, pattern])", "Reads a timestamp, by a pattern or as a cast does.", bindToTimestamp).alias("to_timestamp_ltz", "to_timestamp_ntz"),
		define("try_to_timestamp(s [, pattern])", "The same, or NULL if s does not fit.", tolerant(bindToTimestamp)),
		define("strptime(s, format)", "Reads a timestamp by a C format.", reading(timepattern.C, timestampType, 1)),
		define("try_strptime(s, format)", "The same, or NULL if s does not fit.", tolerant(reading(timepattern.C, timestampType, 1))),
		define("unix_timestamp([x, pattern])", "The seconds from 1970 to a timestamp, to text read by a pattern, or to now.", byCount(0,
			now(longType), reading(timepattern.Java, longType, vector.MicrosPerSecond))).alias("to_unix_timestamp"),
	)
}

const defaultPattern = "yyyy-MM-dd HH:mm:ss"

type patternSyntax = func(string) (*timepattern.Pattern, error)

var (
	bindToDate      = byCount(1, castsTo(dateType), reading(timepattern.Java, dateType, vector.MicrosPerDay))
	bindToTimestamp = byCount(1, castsTo(timestampType), reading(timepattern.Java, timestampType, 1))
)

func formatting(syntax patternSyntax) binder {
	return takes(timestampType, textType).givesFresh(textType, func() code { return printing(syntax, 1) })
}

// printing is the code that prints a count of units since 1970.
func printing(syntax patternSyntax, unit int64) code {
	compile := remember(syntax)
	return perRowText(func(buf []byte, r row) ([]byte, error) {
		pattern, err := compile(r.textOr(1, defaultPattern))
		if err != nil {
			return buf, err
		}
		micros, excess := multiplyWord(r.word(0), unit)
		return orFail(pattern.Append(buf, micros), excess == 0, errTimestampOverflow)
	})
}

// reading binds a function that reads text by a pattern and gives a count of units since 1970. A
// date or a timestamp needs no reading.
//
//go:noinline
func reading(syntax patternSyntax, result vector.Type, unit int64) binder {
	return func(call Call) (*Bound, error) {
		if call.Args[0].Type.IsTemporal() {
			return takes(timestampType, textType).bind(call, result, each1(func(micros int64) int64 { return vector.FloorDiv(micros, unit) }))
		}
		compile := remember(syntax)
		return takes(textType).bind(call, result, perRow(func(r row) (int64, error) {
			source := r.textOr(1, defaultPattern)
			pattern, err := compile(source)
			if err != nil {
				return 0, err
			}
			micros, ok := pattern.Parse(r.text(0))
			if !ok {
				return 0, invalid("cannot parse %.80q by the pattern %.80q", r.text(0), source).WithHint("try_to_timestamp gives NULL instead")
			}
			return vector.FloorDiv(micros, unit), nil
		}))
	}
}
