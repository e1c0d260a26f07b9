package function

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

func init() {
	register("URLs",
		define("parse_url(url, part [, key])", "The HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO, or one key of the QUERY.", bindParseURL),
		define("try_parse_url(url, part [, key])", "The same, or NULL if the URL is malformed.", tolerant(bindParseURL)),
		define("url_encode(s)", "Escapes text as an HTML form does.", textToText(func(s string) string {
			return strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(s), "%2A", "*"), "~", "%7E")
		})),
		define("url_decode(s)", "Undoes url_encode.", bindURLDecode),
		define("try_url_decode(s)", "The same, or NULL if s is malformed.", tolerant(bindURLDecode)),
	)
}

var (
	bindParseURL  = takes(textType).gives(textType, perRow(parseURL))
	bindURLDecode = takes(textType).gives(textType, perRow(func(r row) (string, error) {
		text, err := url.QueryUnescape(r.text(0))
		if err != nil {
			return "", invalid("cannot decode %.80q: %v", r.text(0), err)
		}
		return text, nil
	}))
)

// urlParts finds the parts as they are written, which package url would decode.
var urlParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?P<PROTOCOL>[^:/?#]+):)?(?://(?P<AUTHORITY>(?:(?P<USERINFO>[^/?#@]*)@)?(?P<HOST>\[[^\]]*\]|[^/?#:]+)[^/?#]*)?)?` +
		`(?P<FILE>(?P<PATH>[^?#]*)(?:\?(?P<QUERY>[^#]*))?)(?:#(?P<REF>.*))?`)
})

func parseURL(r row) (string, error) {
	address, part := r.text(0), urlParts().SubexpIndex(r.text(1))
	if strings.ContainsAny(address, " \t\r\n\"<>\\^`{|}") {
		return "", invalid("%.80q is not a valid URL", address).WithHint("try_parse_url gives NULL instead")
	}
	match := urlParts().FindStringSubmatchIndex(address)
	if part < 0 || match[2*part] < 0 {
		return "", errNull
	}
	found := address[match[2*part]:match[2*part+1]]
	if !r.has(2) {
		return found, nil
	}
	for pair := range strings.SplitSeq(found, "&") {
		if key, value, ok := strings.Cut(pair, "="); ok && key == r.text(2) && r.text(1) == "QUERY" {
			return value, nil
		}
	}
	return "", errNull
}
