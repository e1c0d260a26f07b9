package function

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Patterns",
		define("rlike(s, regexp)", "s RLIKE regexp: whether a part of s matches.",
			func(call Call) (*Bound, error) { return bindMatch(call, compileSearch) }).alias("regexp", "regexp_like", "regexp_matches"),
		define("regexp_full_match(s, regexp)", "Whether the whole of s matches.", func(call Call) (*Bound, error) {
			return bindMatch(call, func(pattern string) (matcher, error) {
				if _, err := compileRegexp(pattern); err != nil {
					return nil, err
				}
				return compileSearch(`\A(?:` + pattern + `)\z`)
			})
		}),
		define("regexp_extract(s, regexp [, group])", "A group of the first match, by default group 1, or empty text.",
			takes(textType, textType, intType).givesFresh(textType, func() code { return perRow(withRegexp(regexpExtract)) })),
		define("regexp_extract_all(s, regexp [, group])", "The array of a group of every match.",
			takes(textType, textType, intType).givesFresh(textsType, func() code { return regexpArrays(regexpExtractAll) })),
		define("regexp_substr(s, regexp)", "The first match, or NULL.", takes(textType).givesFresh(textType, func() code {
			return perRow(withRegexp(func(r row, re *regexp.Regexp) (string, error) {
				match := re.FindString(r.text(0))
				return orFail(match, match != "", errNull)
			}))
		})),
		define("regexp_instr(s, regexp)", "The position of the first match, from 1, or 0.", takes(textType).givesFresh(intType, func() code {
			return perRow(withRegexp(func(r row, re *regexp.Regexp) (int64, error) {
				if match := re.FindStringIndex(r.text(0)); match != nil {
					return int64(characters.count(r.text(0)[:match[0]]) + 1), nil
				}
				return 0, nil
			}))
		})),
		define("regexp_count(s, regexp)", "The number of matches.", takes(textType).givesFresh(intType, func() code {
			return perRow(withRegexp(func(r row, re *regexp.Regexp) (int64, error) { return int64(len(allMatches(re, r.text(0)))), nil }))
		})),
		define("regexp_replace(s, regexp, replacement [, start])", "Replaces every match; $1 in the replacement stands for group 1.",
			takes(textType, textType, textType, intType).givesFresh(textType, regexpReplace)),
		define("split(s, regexp [, limit])", "The parts between matches; at most limit of them, if that is positive.",
			takes(textType, textType, intType).givesFresh(textsType, func() code { return regexpArrays(split) })).alias("regexp_split_to_array"),
	)
}

// posixClasses spells the insides of Java's ASCII classes, such as \p{Digit}, as Go does.
var posixClasses = map[string]string{
	"Alpha": "A-Za-z", "Alnum": "0-9A-Za-z", "Digit": "0-9", "Lower": "a-z", "Upper": "A-Z",
	"Punct": "[:punct:]", "Space": "[:space:]", "Blank": "[:blank:]", "XDigit": "[:xdigit:]", "Print": "[:print:]",
}

// goSyntax respells the parts of Java's syntax that Go has under other names.
func goSyntax(pattern string) (string, error) {
	var out strings.Builder
	inClass := false
	for pattern != "" {
		size, spelling := 1, ""
		switch name, _, closed := strings.Cut(pattern[min(3, len(pattern)):min(12, len(pattern))], "}"); {
		case strings.HasPrefix(pattern, `\p{`) && closed && posixClasses[name] != "":
			if size, spelling = len(name)+4, posixClasses[name]; !inClass {
				spelling = "[" + spelling + "]"
			}
		case strings.HasPrefix(pattern, `\p{Is`):
			size, spelling = 5, `\p{`
		case strings.HasPrefix(pattern, `\u`) && len(pattern) >= 6:
			size, spelling = 6, `\x{`+pattern[2:6]+`}`
		case strings.HasPrefix(pattern, `\Q`):
			quoted, _, _ := strings.Cut(pattern, `\E`)
			size = len(quoted)
		case pattern[0] == '\\':
			size = min(2, len(pattern))
		case inClass && strings.HasPrefix(pattern, "&&"):
			return "", unsupportedRegexp("an intersection of classes")
		case pattern[0] == '[' || pattern[0] == ']':
			inClass = pattern[0] == '['
		}
		if spelling == "" {
			spelling = pattern[:size]
		}
		out.WriteString(spelling)
		pattern = pattern[size:]
	}
	return out.String(), nil
}

func unsupportedRegexp(feature string) error {
	return sqlerr.New(sqlerr.Unsupported, "%s is not supported in regular expressions, which use RE2 syntax", feature)
}

func compileRegexp(pattern string) (*regexp.Regexp, error) {
	spelled, err := goSyntax(pattern)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile(spelled)
	failure, failed := errors.AsType[*syntax.Error](err)
	if !failed {
		return re, err
	}
	at := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(failure.Expr, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case at("(?=", "(?!"):
		return nil, unsupportedRegexp("lookahead")
	case at("(?<=", "(?<!"):
		return nil, unsupportedRegexp("lookbehind")
	case at("(?>"):
		return nil, unsupportedRegexp("an atomic group")
	case failure.Code == syntax.ErrInvalidEscape && strings.ContainsAny(failure.Expr[:min(2, len(failure.Expr))], "123456789k"):
		return nil, unsupportedRegexp("a backreference")
	case failure.Code == syntax.ErrInvalidRepeatOp && strings.HasSuffix(failure.Expr, "+"):
		return nil, unsupportedRegexp("a possessive quantifier")
	}
	return nil, invalid("invalid regular expression %.80q: %s", pattern, failure.Code)
}

func compileSearch(pattern string) (matcher, error) {
	re, err := compileRegexp(pattern)
	if err != nil {
		return nil, err
	}
	return re.MatchString, nil
}

// withRegexp gives f the second argument, compiled.
//
//go:noinline
func withRegexp[R any](f func(row, *regexp.Regexp) (R, error)) func(row) (R, error) {
	compile := remember(compileRegexp)
	return func(r row) (result R, err error) {
		re, err := compile(r.text(1))
		if err != nil {
			return result, err
		}
		return f(r, re)
	}
}

func regexpArrays(f func(row, *regexp.Regexp) ([]string, error)) code {
	texts := withRegexp(f)
	return perRowArray(func(elements *vector.Vector, r row) error {
		found, err := texts(r)
		if err != nil {
			return err
		}
		return appendTexts(elements, found)
	})
}

// allMatches returns the matches that Java finds. Unlike Go, it counts an empty match that
// directly follows another match.
func allMatches(re *regexp.Regexp, s string) [][]int {
	found := re.FindAllStringSubmatchIndex(s, -1)
	if found == nil || !re.MatchString("") || strings.Contains(re.String(), "^") && !strings.Contains(re.String(), "[^") {
		return found
	}
	var matches [][]int
	for i, match := range found {
		matches = append(matches, match)
		end := match[1]
		if end == match[0] || i+1 < len(found) && found[i+1][0] == end {
			continue
		}
		// Looking at one character is enough: a longer match here would have been found.
		if empty := re.FindStringSubmatchIndex(s[end : end+characters.offset(s[end:], 1)]); empty != nil && empty[1] == 0 {
			for j := range empty {
				empty[j] += end * int(vector.Bit(empty[j] >= 0))
			}
			matches = append(matches, empty)
		}
	}
	return matches
}

func group(s string, match []int, n int) (string, error) {
	switch {
	case n < 0 || 2*n >= len(match):
		return "", invalid("the regular expression has no group %d", n).WithHint("group 0 is the whole match")
	case match[2*n] < 0:
		return "", nil
	}
	return s[match[2*n]:match[2*n+1]], nil
}

func regexpExtract(r row, re *regexp.Regexp) (string, error) {
	if match := re.FindStringSubmatchIndex(r.text(0)); match != nil {
		return group(r.text(0), match, r.intOr(2, 1))
	}
	return "", nil
}

func regexpExtractAll(r row, re *regexp.Regexp) (texts []string, err error) {
	for _, match := range allMatches(re, r.text(0)) {
		text, err := group(r.text(0), match, r.intOr(2, 1))
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func split(r row, re *regexp.Regexp) (parts []string, err error) {
	s, limit, start := r.text(0), r.intOr(2, -1), 0
	for _, match := range allMatches(re, s) {
		if len(parts)+1 == limit || r.text(1) == "" && match[0] == len(s) {
			break
		}
		if match[1] > 0 {
			parts, start = append(parts, s[start:match[0]]), match[1]
		}
	}
	return append(parts, s[start:]), nil
}

func regexpReplace() code {
	compile := remember(compileRegexp)
	return perRowText(func(buf []byte, r row) ([]byte, error) {
		re, err := compile(r.text(1))
		if err != nil {
			return buf, err
		}
		if r.intOr(3, 1) < 1 {
			return buf, invalid("the start of regexp_replace must be positive")
		}
		skipped := characters.offset(r.text(0), r.intOr(3, 1)-1)
		s, done := r.text(0)[skipped:], 0
		if buf = append(buf, r.text(0)[:skipped]...); s == "" && skipped > 0 {
			return buf, nil
		}
		for _, match := range allMatches(re, s) {
			if buf, err = appendReplacement(append(buf, s[done:match[0]]...), r.text(2), re, s, match); err != nil {
				return buf, err
			}
			done = match[1]
		}
		return append(buf, s[done:]...), nil
	})
}

// appendReplacement expands $1 and ${name}. A backslash makes the next character plain.
func appendReplacement(buf []byte, template string, re *regexp.Regexp, s string, match []int) ([]byte, error) {
	for rest := template; rest != "" && len(buf) <= maxTextBytes; {
		c := rest[0]
		if rest = rest[1:]; c == '\\' && rest != "" {
			buf, rest = append(buf, rest[0]), rest[1:]
			continue
		}
		if c != '$' {
			buf = append(buf, c)
			continue
		}
		n := -1
		if strings.HasPrefix(rest, "{") {
			if name, after, closed := strings.Cut(rest[1:], "}"); closed {
				n, rest = re.SubexpIndex(name), after
			}
		} else {
			for rest != "" && rest[0]-'0' <= 9 && (n < 0 || n*10+int(rest[0]-'0') <= re.NumSubexp()) {
				n, rest = max(n, 0)*10+int(rest[0]-'0'), rest[1:]
			}
		}
		if n < 0 {
			return buf, invalid("in the replacement %.80q, $ names no group", template).WithHint("put a backslash before a plain $")
		}
		text, err := group(s, match, n)
		if err != nil {
			return buf, err
		}
		buf = append(buf, text...)
	}
	return buf, nil
}
