package jsonl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/formattest"
	"github.com/winsql/winsql/internal/format/text"
)

func show(t *testing.T, content, options string, chunkSize, limit int64) string {
	return formattest.Show(func(input file.Input) (file.Table, error) { return read(input, chunkSize) },
		formattest.Input(t, limit, content, formattest.Options(options)))
}

func TestRead(t *testing.T) {
	const first, second = `{"k":"a\u00e9\n","day":"2025-03-19","v":1,"u":{"n":1,"tags":["x",null]}}`, `{"u":{"tags":[]},"v":2.5,"k":""}`
	const both = "k string|day date|v double|u struct<n:bigint,tags:array<string>>\naé\n|2025-03-19|1.0|{1, [x, null]}\n|∅|2.5|{null, []}"
	indent := strings.NewReplacer("{", "{\n  ", ",", ",\n  ", "}", "\n}").Replace
	for _, e := range []struct{ name, content, options, want string }{
		{"lines", first + "\n" + second + "\n", "", both},
		{"mark, CRLF and blank lines", "\ufeff\r\n" + first + "\r\n \r\n" + second, "", both},
		{"CR", first + "\r" + second + "\r", "", both},
		{"an array", "[" + first + "," + second + "]", "", both},
		{"an indented array", "[\n" + indent(first+","+second) + "\n]\n", "", both},
		{"indented values", indent(first) + "\n" + indent(second), "", both},
		{"arrays of structs", `{"a":[{"x":1},null,{"y":[[true],[]]}]}` + "\n{}\n" + `{"a":[{"x":2}]}`, "",
			"a array<struct<x:bigint,y:array<array<boolean>>>>\n[{1, null}, null, {null, [[true], []]}]\n∅\n[{2, null}]"},
		{"mixed kinds", `{"a":1,"b":{"c":1}} {"a":"x","b":[2]}`, "", "a string|b string\n1|{\"c\":1}\nx|[2]"},
		{"text of digits", `{"zip":"01234","n":"12"}`, "", "zip string|n string\n01234|12"},
		{"long ids", `{"id":12345678901234567891}`, "", "id decimal(38,0)\n12345678901234567891"},
		{"words among numbers", `{"v":1} {"v":"NaN"} {"v":"n/a"}`, "", "v double\n1.0\nNaN\n∅"},
		{"only nulls", `{"a":null,"b":[],"c":{}}`, "", "a string|b array<string>|c string\n∅|[]|{}"},
		{"keys that differ in case", `{"a":1,"A":2}`, "", "a bigint|A_1 bigint\n1|2"},
		{"values", "[1, null, 30]", "", "value bigint\n1\n∅\n30"},
		{"types", `{"a":"12","b":{"c":1}}`, "types=a:INT,b:STRING", "a int|b string\n12|{\"c\":1}"},
		{"date_format", `{"d":"3/4/2025"}`, "date_format=MM/dd/yyyy", "d date\n2025-03-04"},
		{"unclear dates", "{}\n" + `{"u":{"d":"3/4/2025"}}`, "", `error: f, line 2: in column "u.d"...date_format`},
		{"invalid", "{\"a\":1}\n{\"a\":2,}\n", "", "error: f, line 2: invalid JSON"},
		{"NaN", `{"a":NaN}`, "", "error: f, line 1: invalid JSON...quotes"},
		{"not UTF-8", "{\"a\":1}\n{\"a\":\"\xe9\"}", "", "error: f, line 2: the byte 0xE9...encoding"},
		{"a key twice", `{"a":1,"a":2}`, "", `error: f, line 1: an object has the key "a" twice`},
		{"a record cut short", "{\"a\":1}\n{\"a\":", "", "error: f, line 2: ...never ends"},
		{"an array cut short", "[{\"a\":1},\n{\"a\":2}", "", "error: f, line 2: ...cut short"},
		{"two arrays", "[1]\n[2]", "", "error: f, line 1: invalid JSON"},
		{"too deep", `{"a":` + strings.Repeat("[", 200), "", "error: f, line 1: ...more than 100 deep"},
		{"empty", "[]", "", "error: f: the file is empty"},
	} {
		t.Run(e.name, func(t *testing.T) {
			for _, setup := range [][2]int64{{text.ChunkSize, 1 << 30}, {1, 1 << 30}, {17, 0}} {
				formattest.Check(t, show(t, e.content, e.options, setup[0], setup[1]), e.want)
			}
		})
	}
}

func TestKeysThatAreData(t *testing.T) {
	var nested, top strings.Builder
	for i := range file.MaxColumns + 1 {
		fmt.Fprintf(&nested, "{\"m\":{\"k%d\":1}}\n", i)
		fmt.Fprintf(&top, "{\"k%d\":1}\n", i)
	}
	if got := show(t, nested.String(), "", text.ChunkSize, 1<<30); !strings.HasPrefix(got, "m string\n{\"k0\":1}\n") {
		t.Errorf("got %.200s", got)
	}
	formattest.Check(t, show(t, top.String(), "", text.ChunkSize, 1<<30), "error: f: ...more than 50000 different keys")
}
