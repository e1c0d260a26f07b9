package function

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Patterns",
		define("like(s, pattern [, escape])", "s LIKE pattern: % matches any text and _ any one character.", bindLike(false)),
		define("ilike(s, pattern [, escape])", "s ILIKE pattern: the same as LIKE, ignoring case.", bindLike(true)),
	)
}

// matcher tests text against a pattern.
type matcher = func(string) bool

func bindLike(ignoreCase bool) binder {
	return func(call Call) (*Bound, error) {
		escape := '\\'
		if len(call.Args) == 3 {
			text, err := call.name(2)
			if err != nil {
				return nil, err
			}
			if utf8.RuneCountInString(text) != 1 {
				return nil, sqlerr.New(sqlerr.Type, "the escape of %s must be one character", call.Name)
			}
			escape, _ = utf8.DecodeRuneInString(text)
		}
		return bindMatch(call, func(pattern string) (matcher, error) {
			if !ignoreCase {
				return compileLike(pattern, escape)
			}
			matches, err := compileLike(lower(pattern), escape)
			return func(s string) bool { return matches(lower(s)) }, err
		})
	}
}

// bindMatch binds a test of its first argument against the pattern in its second.
func bindMatch(call Call, compile func(string) (matcher, error)) (*Bound, error) {
	compile = remember(compile)
	body := perRow(func(r row) (int64, error) {
		matches, err := compile(r.text(1))
		return vector.Bit(err == nil && matches(r.text(0))), err
	})
	if call.Args[1].sameForAllRows() {
		eachRow := body.kernel
		body.kernel = func(args []*vector.Vector, out *vector.Vector) error {
			if out.Len() > 0 && !args[1].IsNull(0) {
				if matches, err := compile(args[1].Text(0)); err == nil {
					testTexts(args[0], out.Words, matches)
					return nil
				}
			}
			return eachRow(args, out)
		}
	}
	if pattern, ok := call.Args[1].literalAs(textType); ok {
		_, err := compile(pattern.Text)
		body.neverFails = err == nil
	}
	return takes(textType).bind(call, boolType, body.withCodes())
}

// compileLike matches by searching for the pieces between the % signs. Only a pattern with _ needs
// a regular expression.
func compileLike(pattern string, escape rune) (matcher, error) {
	var pieces []string
	var piece, expression strings.Builder
	escaped, plain := false, true
	for _, c := range pattern {
		switch {
		case escaped && c != '%' && c != '_' && c != escape:
			return nil, invalid("in the pattern %.80q, the escape character may not stand before %q", pattern, c)
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == '%':
			pieces = append(pieces, piece.String())
			piece.Reset()
			expression.WriteString(".*")
		case !escaped && c == '_':
			plain = false
			expression.WriteByte('.')
		default:
			escaped = false
			piece.WriteRune(c)
			expression.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	last := piece.String()
	switch {
	case escaped:
		return nil, invalid("the pattern %.80q ends with its escape character", pattern)
	case !plain:
		return compileSearch(`(?s)\A` + expression.String() + `\z`)
	case len(pieces) == 0:
		return func(s string) bool { return s == last }, nil
	}
	return func(s string) bool {
		s, ok := strings.CutPrefix(s, pieces[0])
		for i := 1; ok && i < len(pieces); i++ {
			_, s, ok = strings.Cut(s, pieces[i])
		}
		return ok && strings.HasSuffix(s, last)
	}, nil
}
