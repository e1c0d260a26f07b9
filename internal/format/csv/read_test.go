package csv

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/formattest"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/vector"
)

const plenty = 1 << 30

func show(t testing.TB, content string, options file.Options, chunkSize, limit int64) string {
	inChunks := func(input file.Input) (file.Table, error) { return read(input, chunkSize) }
	return formattest.Show(inChunks, formattest.Input(t, limit, content, options))
}

type example struct{ name, content, options, want string }

// check reads each example whole, in tiny chunks, and with no memory to keep what was parsed.
func check(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			for _, setup := range [][2]int64{{text.ChunkSize, plenty}, {1, plenty}, {23, 0}} {
				formattest.Check(t, show(t, e.content, formattest.Options(e.options), setup[0], setup[1]), e.want)
			}
		})
	}
}

func TestSavedForms(t *testing.T) {
	const clean = "name,day,price,qty\nCafé,2025-03-19,1212.5,1900\nb c,2025-03-04,-3.25,\nd,2025-03-05,7,19\n"
	const want = "name string|day date|price double|qty bigint\nCafé|2025-03-19|1212.5|1900\nb c|2025-03-04|-3.25|∅\nd|2025-03-05|7.0|19"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	dates := func(a, b, c string) string { return with("2025-03-19", a, "2025-03-04", b, "2025-03-05", c) }
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(with(",", "\t", "\n", "\r\n"))
		return encoded
	}
	examples := []example{
		{name: "clean", content: clean},
		{name: "semicolons", content: with(",", ";")},
		{name: "tabs", content: with(",", "\t")},
		{name: "bars", content: with(",", "|")},
		{name: "two characters", content: with(",", "::"), options: "delim=::"},
		{name: "sep line", content: "sep=;\n" + with(",", ";")},
		{name: "decimal commas", content: with(",", ";", ".", ",")},
		{name: "quoted decimal commas", content: with("1212.5", `"1212,5"`, "-3.25", `"-3,25"`)},
		{name: "thousands commas", content: with("1212.5", `"1,212.5"`, "1900", `"1,900"`)},
		{name: "thousands points", content: with("1212.5", "1.212,5", "1900", "1.900", ",", ";", ".", ",")},
		{name: "thousands spaces", content: with("1212.5", "1\u00a0212,5", "1900", "1\u202f900", ",", ";", ".", ",")},
		{name: "negative in brackets", content: with("-3.25", "(3.25)")},
		{name: "minus sign", content: with("-3.25", "−3.25")},
		{name: "minus at the end", content: with("-3.25", "3.25-")},
		{name: "exponents", content: with("1212.5", "1.2125E+03")},
		{name: "byte-order mark", content: "\ufeff" + clean},
		{name: "UTF-16LE", content: utf16(unicode.LittleEndian, unicode.UseBOM)},
		{name: "UTF-16BE", content: utf16(unicode.BigEndian, unicode.UseBOM)},
		{name: "UTF-16 without a mark", content: utf16(unicode.LittleEndian, unicode.IgnoreBOM), options: "encoding=utf-16le"},
		{name: "Latin-1", content: with("é", "\xe9"), options: "encoding=latin-1"},
		{name: "CRLF", content: with("\n", "\r\n")},
		{name: "CR", content: with("\n", "\r")},
		{name: "mixed line ends", content: with("1900\n", "1900\r\n", "qty\n", "qty\r")},
		{name: "no last line end", content: strings.TrimSpace(clean)},
		{name: "blank rows", content: "\n\n" + with("1900\n", "1900\n\n  \n,,,\n") + ",,,\n , , ,\n\n"},
		{name: "title", content: "Sales report\n" + clean},
		{name: "title with a comma", content: "Sales, March 2025\n\n" + clean},
		{name: "title with a comma over semicolons", content: "Sales, March\n" + with(",", ";", ".", ",")},
		{name: "padded title", content: "Sales report,,,\n,,,\n" + clean},
		{name: "notes", content: "# Exported: 2025-11-17\n# Source: a, b\n" + clean},
		{name: "keys and values", content: "Account,12\nFrom,2025-01-01\nTo,2025-04-01\nBy,me\n" + clean},
		{name: "group names", content: "Details,,Values,\n" + clean},
		{name: "skip", content: "a,b,c,d\n1,2,3,4\n" + clean, options: "skip=2"},
		{name: "spaces", content: with(",", " , ", "\n", " \n")},
		{name: "delimiter at each end", content: with("\n", ",\n")},
		{name: "delimiter after the header", content: with("qty\n", "qty,\n")},
		{name: "delimiter after the rows", content: with("qty\n", "qty\n", "\n", ",\n")},
		{name: "all quoted", content: `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`)},
		{name: "quotes after spaces", content: with(",2025-03-19", `, "2025-03-19" `)},
		{name: "NA", content: with("-3.25,", "-3.25,NA")},
		{name: "null option", content: with("-3.25,", "-3.25,-"), options: "null=-"},
		{name: "month first", content: dates("3/19/2025", "3/4/2025", "3/5/2025")},
		{name: "day first", content: dates("19/03/2025", "04/03/2025", "05/03/2025")},
		{name: "dots", content: dates("19.03.2025", "4.3.2025", "05.03.2025")},
		{name: "short years", content: dates("3/19/25", "3/4/25", "3/5/25")},
		{name: "year first", content: dates("2025/03/19", "2025/3/4", "2025.03.05")},
		{name: "month names", content: dates("19 Mar 2025", `"March 4, 2025"`, "5-MAR-25")},
		{name: "date_format", content: dates("20250319", "20250304", "20250305"), options: "date_format=%Y%m%d"},
		{name: "footer", content: clean + "Total,,1216.25,1919\n\n(3 rows)\n", options: "footer=2"},
		{name: "units", content: with("qty\n", "qty\n,,EUR,kg\n"), options: "units=true"},
	}
	for i := range examples {
		examples[i].want = want
	}
	check(t, examples)
}

func TestLayouts(t *testing.T) {
	check(t, []example{
		{"no header", "a,1,2025-01-02\nb,2,2025-01-03\n", "", "_c0 string|_c1 bigint|_c2 date\na|1|2025-01-02\nb|2|2025-01-03"},
		{"no header, decimal commas", "1,5;2,5\n3,5;4,25\n", "", "_c0 double|_c1 double\n1.5|2.5\n3.5|4.25"},
		{"no header, nulls first", "a,,1\nb,2,3\n", "", "_c0 string|_c1 bigint|_c2 bigint\na|∅|1\nb|2|3"},
		{"one row of values", "1,2\n", "", "_c0 bigint|_c1 bigint\n1|2"},
		{"header off", "a,b\nc,d\n", "header=false", "_c0 string|_c1 string\na|b\nc|d"},
		{"header on", "1,2\n3,4\n", "header=true names=x", "x bigint|2 bigint\n3|4"},
		{"years as names", "land,2020,2021,2022\nFR,1,2,3\nDE,4,5,6\n", "", "land string|2020 bigint|2021 bigint|2022 bigint\nFR|1|2|3\nDE|4|5|6"},
		{"amounts like years", "a,2000,1950\nb,1,2\n", "", "_c0 string|_c1 bigint|_c2 bigint\na|2000|1950\nb|1|2"},
		{"dates as names", "land,1/22/20,1/23/20\nFR,1,2\n", "", "land string|1/22/20 bigint|1/23/20 bigint\nFR|1|2"},
		{"row labels", ",a,b\n0,x,y\n1,z,w\n", "", "_c0 bigint|a string|b string\n0|x|y\n1|z|w"},
		{"repeated names", "a,A,a_1\n1,2,3\n", "", "a bigint|A_2 bigint|a_1 bigint\n1|2|3"},
		{"header only", "a,b\n", "", "a string|b string"},
		{"title over text", "Staff\nname,city\nAda,Rome\nBo,Oslo\n", "", "name string|city string\nAda|Rome\nBo|Oslo"},
		{"a title as wide as the table", "Sales, March\nk,v\na,1\nb,2\n", "", "k string|v bigint\na|1\nb|2"},
		{"a title over one column", "Sales\n\nv\n1\n2\n", "skip=2", "v bigint\n1\n2"},
		{"one column of a null, a word and numbers", "code\n\nx\n1\n2\n", "", "code string\n∅\nx\n1\n2"},
		{"two line ends after each row", "k,v\r\r\na,1\r\r\nb,2\r\r\n", "", "k string|v bigint\na|1\nb|2"},
		{"one column", "v\n1\n\n3\n", "", "v bigint\n1\n∅\n3"},
		{"one column with a comma", "note\nhello\nfoo, bar\nbaz\n", "", "note string\nhello\nfoo, bar\nbaz"},
		{"one column of decimal commas", "price\n1,5\n2,25\n", "", "price double\n1.5\n2.25"},
		{"bars in values", "id,tags\n1,a|b\n2,c|d\n", "", "id bigint|tags string\n1|a|b\n2|c|d"},
		{"line breaks in quotes", "a,b\n\"x\n1,2\n\",1\n\"say \"\"hi\"\"\r\n\",2\n", "", "a string|b bigint\nx\n1,2\n|1\nsay \"hi\"\r\n|2"},
		{"null and empty text", "a,b\n,1\n\"\",2\nNA,3\n", "", "a string|b bigint\n∅|1\n|2\nNA|3"},
		{"quotes as text", "a\tb\n5\" disk\t1\n\"Hi\" she said\t2\n", "", "a string|b bigint\n5\" disk|1\n\"Hi\" she said|2"},
		{"backslashes as Spark writes", "a,b\n\"x\\\"y,\\\\\",1\n", "", "a string|b bigint\nx\"y,\\|1"},
		{"a backslash before the closing quote", "a,b\n\"C:\\\",1\n", "", "a string|b bigint\nC:\\|1"},
		{"no quotes", "a,b\n\"x,1\n", "quote=", "a string|b bigint\n\"x|1"},
		{"short rows padded", "a,b\n1,2\n3\n\n4,5\n", "pad=true", "a bigint|b bigint\n1|2\n3|∅\n4|5"},
		{"blank rows kept", "a,b\n1,2\n,\n\n", "blank_rows=true", "a bigint|b bigint\n1|2\n∅|∅"},
		{"a firm named Total", "a,b\nShell,5\nBP,7\nTotal,4\n", "", "a string|b bigint\nShell|5\nBP|7\nTotal|4"},
	})
}

func TestTypes(t *testing.T) {
	column := func(name, cells, options, want string) example {
		return example{name, "v\n" + strings.ReplaceAll(cells, "|", "\n"), options, "v " + strings.ReplaceAll(want, "|", "\n")}
	}
	check(t, []example{
		column("a late fraction", "1|2|2.5", "", "double|1.0|2.0|2.5"),
		column("a late word", "1|2.50|x", "", "string|1|2.50|x"),
		column("leading zeros", "12|007", "", "string|12|007"),
		column("phones", "+491701234|+4930123456", "", "string|+491701234|+4930123456"),
		column("long ids", "1|12345678901234567891", "", "decimal(38,0)|1|12345678901234567891"),
		column("longer ids", "1|"+strings.Repeat("9", 39), "", "string|1|"+strings.Repeat("9", 39)),
		column("long ids and a fraction", "9007199254740993|0.5", "", "string|9007199254740993|0.5"),
		column("overflow", "1|12E345", "", "string|1|12E345"),
		column("not finite", "1|NaN|-inf", "", "double|1.0|NaN|-Infinity"),
		column("booleans", "TRUE|false|NA", "", "boolean|true|false|∅"),
		column("only NA", "NA|NA", "", "string|NA|NA"),
		column("versions", "1.2.10|3.4.11", "", "string|1.2.10|3.4.11"),
		column("addresses", "192.168.100.200|192.168.100.201", "", "string|192.168.100.200|192.168.100.201"),
		column("no such day", "2025-02-28|2025-02-30", "", "string|2025-02-28|2025-02-30"),
		column("the same either way", "1/1/2025|2/2/2025", "", "date|2025-01-01|2025-02-02"),
		column("settled by the option", "1/2/2025|3/4/2025 9:05 PM", "date_format=dd/MM/yyyy", "timestamp|2025-02-01 00:00:00|2025-04-03 21:05:00"),
		column("timestamps", "2025-03-19|2025-03-19T09:30:00.25Z|2025-03-19 09:30:00+02:00|2025-03-19 09:30|3/19/2025 12:00 AM", "",
			"timestamp|2025-03-19 00:00:00|2025-03-19 09:30:00.25|2025-03-19 07:30:00|2025-03-19 09:30:00|2025-03-19 00:00:00"),
		column("a zone's name", "2025-03-19 09:30:00 CST", "", "string|2025-03-19 09:30:00 CST"),
		column("declared text", "1.10|2", "types=v:STRING", "string|1.10|2"),
		column("declared integer", "007|12.0", "types=V:int", "int|7|12"),
		column("declared decimal", "1.10|2", "types=v:DECIMAL(5,2)", "decimal(5,2)|1.10|2.00"),
		column("all text", "1|2", "all_text=true", "string|1|2"),
		column("NA is text beside the null option", "1|NA|x", "null=x", "string|1|NA|∅"),
	})
}

func TestRefusals(t *testing.T) {
	check(t, []example{
		{"unclear dates", "k,day\n1,1/1/2025\n2,3/4/2025\n", "", `error: f, line 3: in column "day", day and month..."3/4/2025"...date_format`},
		{"another date format", "k,day\n1,3/19/2025\n", "date_format=%d/%m/%Y", `error: f, line 2: ..."day"...date_format`},
		{"unclear numbers", "k;v\na;1.234\nb;12\n", "", `error: f, line 2: in column "v"...decimal =>`},
		{"a long row", "a,b\r\n1,2\r\n\"x\r\ny\",2\r\n1,2,3\r\n4,5\r\n", "", "error: f, line 5: the row has 3 fields...2 columns; put quotes"},
		{"a short row", "a,b\n1,2\n3\n4,5\n", "", "error: f, line 3: the row has 1 field,"},
		{"every row long", "a,b\n1,2,3\n4,5,6\n", "", "error: f, line 2: the row has 3 fields"},
		{"every row short", "a,b,c\nx,y\nz,w\n", "", "error: f, line 2: the row has 2 fields"},
		{"a row shifted by a comma", "a,b\nx,\nSmith, J,\ny,2\n", "", "error: f, line 3: the row has 3 fields"},
		{"an open quote", "a,b\n1,2\n3,\"x\n4,y\n", "", "error: f, line 3: a quote opens"},
		{"two open quotes", "a,b\n3,\"x\n4,\"y\n", "", "error: f, line 2: a quoted field has text after"},
		{"not UTF-8", "a,b\n1,x\n2,Caf\xe9\n", "", "error: f, line 3: the byte 0xE9 is not UTF-8...encoding =>"},
		{"not UTF-8 far down", "a,b\n" + strings.Repeat("1,x\n", 200) + "2,\xe9\n", "", "error: f, line 202: the byte 0xE9"},
		{"UTF-16 without a mark", "a\x00,\x00b\x00", "", "error: f, line 1: ...utf-16le"},
		{"a workbook", "PK\x03\x04", "", "error: f: this is a workbook"},
		{"empty", "\n", "", "error: f: the file is empty"},
		{"a total", "a,b\nx,1.5\ny,2\nTotal,3.5\n", "", "error: f, line 4: ...footer => 1"},
		{"units", "a,b,c\n,kg,EUR\nx,1,2\ny,3,4\n", "", "error: f, line 2: ...units => true"},
		{"not the declared type", "a,b\n1,2\n300,4\n", "types=a:TINYINT", `error: f, line 3: column "a" has the value "300"...tinyint`},
		{"an unknown column", "price\n1\n", "types=prise:INT", `error: ...did you mean "price"`},
		{"an unknown option", "a\n", "delimm=;", `error: unknown option "delimm"; did you mean "delim"`},
		{"a bad option", "a\n", "skip=x", "error: option skip must be a whole number"},
	})
}

func TestLimits(t *testing.T) {
	wide := strings.Repeat("a,", file.MaxColumns) + "a\n"
	formattest.Check(t, show(t, wide, nil, text.ChunkSize, plenty), "error: f, line 1: the row has more than 50000 fields")
	long := "a,b\n" + strings.Repeat("1,2\n", 200) + "1,\"" + strings.Repeat("x", file.MaxRecordSize+text.ChunkSize+1)
	formattest.Check(t, show(t, long, nil, text.ChunkSize, plenty), "error: f, line 202: the record is larger than the limit of 64MB")
}

func TestWholeColumnSettlesItsType(t *testing.T) {
	var content strings.Builder
	content.WriteString("id,v,day,unused\n")
	for i := range 400_000 {
		fmt.Fprintf(&content, "%d,%d,1/2/2025,3/4/2025\n", i, i%7)
	}
	content.WriteString("400000,0.5,1/13/2025,3/4/2025\n")
	input := formattest.Input(t, plenty, content.String(), nil)
	input.Wanted = func(name string) bool { return name != "unused" }
	table, err := Read(input)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	formattest.Check(t, formattest.Header(table.Fields()), "id bigint|v double|day date|unused string")
	if table.Rows() != 400_001 || !table.Ascending(0) || table.Ascending(1) || !table.Ascending(2) {
		t.Errorf("%d rows; ascending: %v, %v, %v", table.Rows(), table.Ascending(0), table.Ascending(1), table.Ascending(2))
	}
	rows, err := table.Scan(input.Resources, formattest.All(table.Fields()[:3]), func(int) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	lines, err := formattest.Lines(rows)
	if err != nil {
		t.Fatal(err)
	}
	formattest.Check(t, lines[3]+" "+lines[400_000], "3|3.0|2025-01-02 400000|0.5|2025-01-13")
}

func TestOnlyRepeatingTextIsCoded(t *testing.T) {
	var content strings.Builder
	content.WriteString("few,unique\n")
	for i := range 50_000 {
		fmt.Fprintf(&content, "k%d,u%d\n", i%9, i)
	}
	input := formattest.Input(t, plenty, content.String(), nil)
	table, err := Read(input)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	rows, err := table.Scan(input.Resources, formattest.All(table.Fields()), func(int) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	reader, dictionaries := rows.NewReader(), map[*vector.Dictionary]bool{}
	if err := reader.Open(0); err != nil {
		t.Fatal(err)
	}
	for batch, _ := reader.Next(); batch != nil; batch, _ = reader.Next() {
		if dictionaries[batch.Columns[0].Dict] = true; batch.Columns[1].Dict != nil || !batch.Columns[0].Stable {
			t.Fatal("unique text is coded, or what was kept is not stable")
		}
	}
	if len(dictionaries) != 1 || dictionaries[nil] {
		t.Errorf("the repeating column has the dictionaries %v", dictionaries)
	}
}
