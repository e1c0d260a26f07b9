package text

import (
	"encoding/binary"

	"github.com/winsql/winsql/internal/vector"
)

// Most dates in large files are written by programs, in one fixed form. This file reads that form
// eight bytes at a time, and leaves all others to date.go.

// pattern is eight bytes of which some are digits and the others are fixed.
type pattern struct{ zeros, slack uint64 }

func patternOf(example string) (p pattern) {
	for i := range 8 {
		slack := uint64(0x7F) // what a byte's distance from the example may have added without reaching 0x80
		if example[i] == '0' {
			slack -= 9
		}
		p.zeros, p.slack = p.zeros|uint64(example[i])<<(8*i), p.slack|slack<<(8*i)
	}
	return p
}

// pairs returns, in each byte, the number that the digit there makes with the next one.
func (p *pattern) pairs(word uint64) (pairs uint64, ok bool) {
	digits := word ^ p.zeros
	return digits*10 + digits>>8, (digits|(digits+p.slack))&0x8080808080808080 == 0
}

var (
	yearPattern     = patternOf("0000-00-")
	dayPattern      = patternOf("00-00-00")
	clockPattern    = patternOf("00:00:00")
	fractionPattern = patternOf("00000000")
)

// readISODate reads 2006-01-02 from the first ten bytes.
func readISODate(cell []byte) (days int64, ok bool) {
	start, startOK := yearPattern.pairs(binary.LittleEndian.Uint64(cell))
	end, endOK := dayPattern.pairs(binary.LittleEndian.Uint64(cell[2:]))
	days, ok = vector.MakeDate(int(uint8(start))*100+int(uint8(end)), int(uint8(end>>24)), int(uint8(end>>48)))
	return days, ok && startOK && endOK
}

// readISOTimestamp reads 2006-01-02 15:04:05, which may have a T, up to six decimals, and a Z.
func readISOTimestamp(text string) (micros int64, ok bool) {
	const seconds = len("2006-01-02 15:04:05")
	cell := Bytes(text)
	if len(cell) < seconds || cell[10] != ' ' && cell[10] != 'T' {
		return 0, false
	}
	days, dateOK := readISODate(cell)
	clock, clockOK := clockPattern.pairs(binary.LittleEndian.Uint64(cell[11:]))
	hour, minute, second := int64(uint8(clock)), int64(uint8(clock>>24)), int64(uint8(clock>>48))
	micros = (((days*24+hour)*60+minute)*60 + second) * vector.MicrosPerSecond
	ok = dateOK && clockOK && hour < 24 && minute < 60 && second < 60
	if cell[len(cell)-1] == 'Z' {
		cell = cell[:len(cell)-1]
	}
	if len(cell) <= seconds {
		return micros, ok
	}
	decimals := uint(len(cell) - seconds - 1)
	if cell[seconds] != '.' || decimals == 0 || decimals > 6 {
		return 0, false
	}
	fraction, fractionOK := fractionPattern.pairs(binary.LittleEndian.Uint64(cell[len(cell)-8:])>>(64-8*decimals) | fractionPattern.zeros<<(8*decimals))
	return micros + int64(uint8(fraction))*10000 + int64(uint8(fraction>>16))*100 + int64(uint8(fraction>>32)), ok && fractionOK
}
