package vector

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// AppendText appends row i as CAST(v AS STRING) gives it. A null is "null", as inside an array.
func (v *Vector) AppendText(buf []byte, i int) []byte {
	if v.IsNull(i) {
		return append(buf, "null"...)
	}
	switch v.Type.Kind {
	case Boolean:
		return strconv.AppendBool(buf, v.Words[i] != 0)
	case Decimal:
		return AppendDecimal(buf, v.Unscaled(i), int(v.Type.Scale))
	case Double:
		return AppendFloat(buf, math.Float64frombits(uint64(v.Words[i])))
	case String, Binary:
		return append(buf, v.Text(i)...)
	case Date:
		return AppendDate(buf, v.Words[i])
	case Timestamp:
		return AppendTimestamp(buf, v.Words[i])
	case Interval:
		return AppendInterval(buf, v.Type, v.Words[i])
	case Struct:
		buf = append(buf, '{')
		for f, child := range v.Children {
			if f > 0 {
				buf = append(buf, ", "...)
			}
			buf = child.AppendText(buf, i)
		}
		return append(buf, '}')
	case Array:
		buf = append(buf, '[')
		lo, hi := v.Span(i)
		for e := lo; e < hi; e++ {
			if e > lo {
				buf = append(buf, ", "...)
			}
			buf = v.Elements().AppendText(buf, e)
		}
		return append(buf, ']')
	}
	if word := v.Words[i]; word < 0 {
		return AppendPadded(append(buf, '-'), -uint64(word), 1)
	}
	return AppendPadded(buf, uint64(v.Words[i]), 1)
}

// String returns the value as CAST(v AS STRING) gives it, or "NULL".
func (v Value) String() string {
	switch {
	case v.Null:
		return "NULL"
	case v.Type.Layout() == TextLayout:
		return v.Text
	}
	return string(Constant(v, 1).AppendText(nil, 0))
}

// AppendFloat appends a DOUBLE as Java prints it: 100.0, 0.001, 1.0E7, NaN, -Infinity.
func AppendFloat(buf []byte, f float64) []byte {
	start := len(buf)
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(buf, "NaN"...)
	case math.IsInf(f, 1):
		return append(buf, "Infinity"...)
	case math.IsInf(f, -1):
		return append(buf, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		// Up to 15 digits that read back as the same value are its shortest form, once zeros are trimmed.
		if millionths := uint64(size*1e6 + 0.5); float64(millionths)/1e6 == size {
			if math.Signbit(f) {
				buf = append(buf, '-')
			}
			if buf = AppendPadded(buf, millionths/1e6, 1); millionths%1e6 == 0 {
				return append(buf, ".0"...)
			}
			return appendFraction(buf, millionths%1e6)
		}
		if buf = strconv.AppendFloat(buf, f, 'f', -1, 64); f == math.Trunc(f) {
			buf = append(buf, ".0"...)
		}
		return buf
	}
	buf = strconv.AppendFloat(buf, f, 'e', -1, 64)
	if bytes.IndexByte(buf[start:], '.') < 0 {
		buf = strconv.AppendFloat(buf[:start], f, 'e', 1, 64)
	}
	mark := bytes.LastIndexByte(buf, 'e')
	exponent, _ := ParseInt(string(buf[mark+1:]))
	return strconv.AppendInt(append(buf[:mark], 'E'), exponent, 10)
}

// AppendDecimal appends a decimal with all the digits of its scale.
func AppendDecimal(buf []byte, unscaled Wide, scale int) []byte {
	if unscaled.HighBits() < 0 {
		buf, unscaled = append(buf, '-'), unscaled.Negate()
	}
	if unscaled.HighBits() == 0 {
		buf = AppendPadded(buf, unscaled.LowBits(), scale+1)
	} else {
		high, low := bits.Div64(uint64(unscaled.HighBits()), unscaled.LowBits(), 1e19)
		buf = AppendPadded(AppendPadded(buf, high, scale+1-19), low, 19)
	}
	if scale > 0 {
		buf = append(buf, 0)
		fraction := buf[len(buf)-1-scale:]
		copy(fraction[1:], fraction)
		fraction[0] = '.'
	}
	return buf
}

// AppendPadded appends n with zeros before it, so that it has at least width digits.
func AppendPadded(buf []byte, n uint64, width int) []byte {
	if n < 10 && width <= 1 {
		return append(buf, byte('0'+n))
	}
	if n < 1e8 && width <= 8 {
		digits := eightDigits(n)
		length := max(width, 1, 8-bits.TrailingZeros64(digits)/8)
		return binary.LittleEndian.AppendUint64(buf, (digits|zeroDigits)>>(64-8*length))[:len(buf)+length]
	}
	return binary.LittleEndian.AppendUint64(AppendPadded(buf, n/1e8, width-8), eightDigits(n%1e8)|zeroDigits)
}

const zeroDigits = 0x3030303030303030

// eightDigits returns the decimal digits of n, which is below 1e8, one in each byte from the lowest.
// It halves the digits three times, dividing all parts at once by multiplying.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	high := fours * 10486 >> 20 & 0x0000007F0000007F
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000F000F000F000F
	return high | (twos-10*high)<<8
}

func appendPair(buf []byte, separator byte, n int) []byte {
	return append(buf, separator, '0'+byte(n)/10, '0'+byte(n)%10)
}

// AppendDate appends a DATE as 2024-01-31.
func AppendDate(buf []byte, days int64) []byte {
	year, month, day := Civil(days)
	if year < 0 {
		buf, year = append(buf, '-'), -year
	} else if year > 9999 {
		buf = append(buf, '+')
	}
	if year > 9999 {
		buf, year = AppendPadded(buf, uint64(year/1e4), 1), year%1e4
	}
	buf = append(buf, byte('0'+year/1000), byte('0'+year/100%10), byte('0'+year/10%10), byte('0'+year%10))
	return appendPair(appendPair(buf, '-', month), '-', day)
}

// AppendTimestamp appends a TIMESTAMP as 2024-01-31 10:20:30.25, with no zeros ending the fraction.
func AppendTimestamp(buf []byte, micros int64) []byte {
	buf = AppendDate(buf, FloorDiv(micros, MicrosPerDay))
	micros = FloorMod(micros, MicrosPerDay)
	seconds := int(micros / MicrosPerSecond)
	buf = appendPair(appendPair(appendPair(buf, ' ', seconds/3600), ':', seconds/60%60), ':', seconds%60)
	return appendFraction(buf, uint64(micros%MicrosPerSecond))
}

func appendFraction(buf []byte, micros uint64) []byte {
	if micros == 0 {
		return buf
	}
	digits := eightDigits(micros)
	const sixDigitsAfterPoint = 0x303030303030<<8 | '.'
	return binary.LittleEndian.AppendUint64(buf, digits>>16<<8|sixDigitsAfterPoint)[:len(buf)+7-bits.LeadingZeros64(digits)/8]
}

// unitSeparators holds what stands before each unit when it is not the first of an interval.
const unitSeparators = "?-? ::"

// AppendInterval appends an interval of type t as its literal, such as INTERVAL '1 02' DAY TO HOUR.
func AppendInterval(buf []byte, t Type, amount int64) []byte {
	buf = append(buf, "INTERVAL '"...)
	rest := uint64(amount)
	if amount < 0 {
		buf, rest = append(buf, '-'), -rest
	}
	for unit := t.From; unit <= t.To; unit++ {
		if unit > t.From {
			buf = append(buf, unitSeparators[unit])
		}
		buf = AppendPadded(buf, rest/uint64(unit.Length()), 1+int(Bit(unit > Day)))
		rest %= uint64(unit.Length())
	}
	if t.To == Second {
		buf = appendFraction(buf, rest)
	}
	return append(append(buf, '\''), strings.ToUpper(strings.TrimPrefix(t.String(), "interval"))...)
}
