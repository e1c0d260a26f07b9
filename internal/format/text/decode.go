package text

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Decode returns a file as UTF-8 without a byte-order mark. A mark overrides the encoding option.
func (s *Settings) Decode(spooler *file.Spooler, f *file.File) (*file.File, error) {
	start, err := f.Start(4)
	if err != nil {
		return nil, err
	}
	if mark := []byte("\ufeff"); bytes.HasPrefix(start, mark) {
		size := f.Size - int64(len(mark))
		return &file.File{ReaderAt: io.NewSectionReader(f, int64(len(mark)), size), Name: f.Name, Size: size}, nil
	}
	encoding := s.encoding
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	switch {
	case string(start) == "\xff\xfe\x00\x00" || string(start) == "\x00\x00\xfe\xff":
		return nil, f.Errorf(1, "the file is in UTF-32").WithHint("save it as UTF-8")
	case encoding != nil && encoding != unicode.UTF8:
		return spooler.Spool(f.Name, transform.NewReader(f.Reader(), encoding.NewDecoder()))
	case string(start) == "PK\x03\x04" || string(start) == "\xd0\xcf\x11\xe0":
		return nil, f.Errorf(0, "this is a workbook or a zip archive, not text").WithHint("save the sheet as CSV, or unpack the archive")
	case bytes.IndexByte(start, 0) >= 0:
		return nil, f.Errorf(1, "the text has NUL bytes, so it is not UTF-8").WithHint("if it is UTF-16, add encoding => 'utf-16le' or 'utf-16be'")
	}
	return f, nil
}

// Fault is something wrong at a place in the text that was being read.
type Fault struct {
	Offset        int
	Message, Hint string
	PastLimit     bool
}

func (f *Fault) Error() string { return f.Message }

// In returns the error for a fault in text that starts at an offset of a file. Lines are counted
// only now, so that reading need not count them.
func (f *Fault) In(in *file.File, start int64) error {
	line, end := int64(1), start+int64(f.Offset)
	var block []byte
	for at := int64(0); at < end; {
		var err error
		if block, err = in.Read(at, min(1<<20, end-at), block); err != nil {
			return err
		}
		if len(block) > 1 && block[len(block)-1] == '\r' {
			block = block[:len(block)-1] // its \n may follow
		}
		line += int64(bytes.Count(block, []byte("\n")) + bytes.Count(block, []byte("\r")) - bytes.Count(block, []byte("\r\n")))
		at += int64(len(block))
	}
	err := in.Errorf(line, "%s", f.Message)
	if err.Hint = f.Hint; f.PastLimit {
		err.Kind = sqlerr.Limit
	}
	return err
}

// CheckUTF8 returns a fault at the first bytes that are not UTF-8, or nil.
func CheckUTF8(data string) *Fault {
	if utf8.ValidString(data) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRuneInString(data[at:])
		if r == utf8.RuneError && size == 1 {
			return &Fault{
				Offset: at, Message: fmt.Sprintf("the byte 0x%02X is not UTF-8", data[at]),
				Hint: "save the file as UTF-8, or name its encoding, as in encoding => 'windows-1252'",
			}
		}
		at += size
	}
}

// View returns bytes as a string without copying them. It is valid until they are overwritten.
func View(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Bytes undoes View. The bytes must not be changed.
func Bytes(data string) []byte { return unsafe.Slice(unsafe.StringData(data), len(data)) }

// offsetIn returns where part stands in data, or 0 if it is a copy.
func offsetIn(data, part string) int {
	offset := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(data)))
	if offset > uintptr(len(data)) {
		return 0
	}
	return int(offset)
}
