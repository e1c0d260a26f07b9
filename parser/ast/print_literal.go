package ast

import (
	"fmt"
	"strings"
)

func (p *printer) literal(e *Literal) {
	exponent := strings.ContainsAny(e.Text, "eE")
	switch e.Kind {
	case NullLit:
		p.write("NULL")
	case StringLit:
		p.write(p.QuoteString(e.Text))
	case BinaryLit:
		fmt.Fprintf(&p.out, "X'%X'", e.Text)
	case DateLit:
		p.write("DATE ", p.QuoteString(e.Text))
	case TimestampLit:
		p.write("TIMESTAMP ", p.QuoteString(e.Text))
	case DecimalLit:
		p.write(e.Text)
		p.writeIf(exponent || !strings.Contains(e.Text, "."), "BD")
	case DoubleLit:
		p.write(e.Text)
		p.writeIf(!exponent, "D")
	default:
		p.write(e.Text, [...]string{TinyIntLit: "Y", SmallIntLit: "S", BigIntLit: "L", FloatLit: "F"}[e.Kind])
	}
}

var (
	unitSizes = [...]uint64{Year: 12, Month: 1, Day: 86400e6, Hour: 3600e6, Minute: 60e6, Second: 1e6}
	// fieldFormats are for a field that follows another.
	fieldFormats = [...]string{Month: "-%d", Hour: " %02d", Minute: ":%02d", Second: ":%02d"}
)

// interval writes the standard's layout, as in INTERVAL '1 02:03' DAY TO MINUTE.
func (p *printer) interval(e *Interval) {
	p.write("INTERVAL '")
	rest := uint64(e.Amount)
	if e.Amount < 0 {
		p.write("-")
		rest = -rest
	}
	for unit := e.From; unit <= e.To; unit++ {
		format := fieldFormats[unit]
		if unit == e.From {
			format = "%d"
		}
		fmt.Fprintf(&p.out, format, rest/unitSizes[unit])
		rest %= unitSizes[unit]
	}
	if e.To == Second && rest > 0 {
		p.write(strings.TrimRight(fmt.Sprintf(".%06d", rest), "0"))
	}
	p.write("' ")
	p.units(e.From, e.To)
}

func (p *printer) units(from, to Unit) {
	if p.write(from.String()); to != from {
		p.write(" TO ", to.String())
	}
}

func (p *printer) dataType(t *Type) {
	if t.Length > 0 {
		fmt.Fprintf(&p.out, "VARCHAR(%d)", t.Length)
		return
	}
	switch p.write(t.Name); t.Name {
	case "DECIMAL":
		fmt.Fprintf(&p.out, "(%d,%d)", t.Precision, t.Scale)
	case "INTERVAL":
		p.write(" ")
		p.units(t.From, t.To)
	case "ARRAY":
		p.write("<")
		p.dataType(t.Elem)
		p.write(">")
	case "STRUCT":
		p.write("<")
		list(p, "", t.Fields, func(field TypeField) {
			p.write(p.QuoteName(field.Name), ": ")
			p.dataType(field.Type)
		})
		p.write(">")
	}
}
