package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/winsql/winsql/internal/format/text"
)

var (
	errShortPage = errors.New("a page has fewer values than its header says")
	errPageSize  = errors.New("a page does not have the size that its header says")
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills out, and never makes more bytes than it holds.
func decompress(codec format.CompressionCodec, out, data []byte) (err error) {
	n := len(out)
	switch codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(data); err == nil && n == len(out) {
			_, err = snappy.Decode(out, data)
		}
	case format.Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			data, err = decoder.DecodeAll(data, out[:0])
			n = len(data)
		}
	case format.Gzip:
		var reader *gzip.Reader
		if reader, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			n, err = io.ReadFull(reader, out)
		}
	case format.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(data)), out)
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(data, out)
	case format.Lz4:
		n, err = hadoopLZ4(out, data)
	default:
		return unreadable(fmt.Sprintf("is compressed with %v; use snappy, zstd, gzip, brotli or lz4", codec))
	}
	if err == nil && n != len(out) {
		return errPageSize
	}
	return err
}

// hadoopLZ4 reads blocks that each have their two sizes before them, or else one bare block.
func hadoopLZ4(out, data []byte) (n int, err error) {
	for rest := data; len(rest) > 0; {
		if len(rest) < 8 || int(binary.BigEndian.Uint32(rest[4:])) > len(rest)-8 {
			return lz4.UncompressBlock(data, out)
		}
		end := 8 + int(binary.BigEndian.Uint32(rest[4:]))
		size, err := lz4.UncompressBlock(rest[8:end], out[n:])
		if err != nil {
			return lz4.UncompressBlock(data, out)
		}
		n, rest = n+size, rest[end:]
	}
	return n, nil
}

// decodeRuns fills out from Parquet's mix of repeated and bit-packed runs. Unlike the library's
// decoder it stops when out is full, so that a damaged run cannot ask for gigabytes.
func decodeRuns(out []int32, data []byte, width uint) error {
	if width > 32 {
		return errors.New("a run has values of more than 32 bits")
	}
	for len(out) > 0 {
		header, size := binary.Uvarint(data)
		if size <= 0 || header>>1 > math.MaxInt32 {
			return errShortPage
		}
		count, stored := int(header>>1), bitpack.ByteCount(width)
		if header&1 == 1 {
			count, stored = 8*count, count*int(width)
		}
		count, data = min(count, len(out)), data[size:]
		if header&1 == 1 && width > 0 {
			if len(data) < bitpack.ByteCount(uint(count)*width) {
				return errShortPage
			}
			packed := data
			if len(data) < stored+bitpack.PaddingInt32 { // Unpack reads past the values
				packed = append(data[:len(data):len(data)], make([]byte, 2*bitpack.PaddingInt32)...)
			}
			bitpack.Unpack(out[:count], packed, width)
		} else {
			var value [4]byte
			if copy(value[:stored], data) < stored {
				return errShortPage
			}
			for i, run := 0, out[:count]; i < len(run); i++ {
				run[i] = int32(binary.LittleEndian.Uint32(value[:]))
			}
		}
		out, data = out[count:], data[min(stored, len(data)):]
	}
	return nil
}

// isOneRun reports whether data starts with a run of at least n levels of the given value.
func isOneRun(data []byte, n int, level uint8) bool {
	header, size := binary.Uvarint(data)
	return size > 0 && size < len(data) && header&1 == 0 && header>>1 >= uint64(n) && data[size] == level
}

// valueDecoder decodes the values of pages, into buffers that it reuses.
type valueDecoder struct {
	physical
	ints    []int32
	joined  []byte
	offsets []uint32
}

func storedWidth(e *format.SchemaElement) int {
	switch e.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	}
	return int(e.TypeLength.V)
}

// decode reads n values into d.physical.
func (d *valueDecoder) decode(e *format.SchemaElement, encoding format.Encoding, data []byte, n int) (err error) {
	d.words, d.bytes = d.words[:0], d.bytes[:0]
	switch {
	case n == 0:
	case encoding == format.Plain:
		err = d.plain(e, data, n)
	case encoding == format.RLE && e.Type.V == format.Boolean:
		d.ints = resize(d.ints, n)
		err = decodeRuns(d.ints, data[4:], 1)
		d.widen()
	case encoding == format.ByteStreamSplit:
		width := storedWidth(e)
		if len(data) != n*width {
			return errPageSize
		}
		d.joined = resize(d.joined, len(data))
		for stream := range width {
			for i, b := range data[stream*n:][:n] {
				d.joined[i*width+stream] = b
			}
		}
		err = d.plain(e, d.joined, n)
	case encoding == format.DeltaBinaryPacked || encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray:
		err = d.deltas(e, encoding, data, n)
	default:
		return unreadable(fmt.Sprintf("has the encoding %v, which winsql cannot read", encoding))
	}
	if err == nil && len(d.words)+len(d.bytes) != n {
		return errShortPage
	}
	return err
}

func (d *valueDecoder) widen() {
	d.words = resize(d.words, len(d.ints))
	for i, value := range d.ints {
		d.words[i] = int64(value)
	}
}

func (d *valueDecoder) plain(e *format.SchemaElement, data []byte, n int) error {
	stored, width := e.Type.V, storedWidth(e)
	switch {
	case stored == format.ByteArray:
		d.bytes = resize(d.bytes, n)
		for i := range d.bytes {
			if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
				return errShortPage
			}
			end := 4 + int(binary.LittleEndian.Uint32(data))
			d.bytes[i], data = text.View(data[4:end]), data[end:]
		}
		return nil
	case stored == format.Boolean && len(data) < (n+7)/8 || stored != format.Boolean && len(data) < n*width:
		return errShortPage
	case stored == format.Int96 || stored == format.FixedLenByteArray:
		d.bytes = resize(d.bytes, n)
		for i := range d.bytes {
			d.bytes[i] = text.View(data[i*width:][:width])
		}
		return nil
	}
	d.words = resize(d.words, n)
	switch words := d.words; stored {
	case format.Boolean:
		for i := range words {
			words[i] = int64(data[i/8] >> (i % 8) & 1)
		}
	case format.Int32:
		for i := range words {
			words[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case format.Float:
		for i := range words {
			words[i] = int64(math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))))
		}
	default:
		if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
			copy(unsafecast.Slice[byte](words), data)
			break
		}
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	}
	return nil
}

func (d *valueDecoder) deltas(e *format.SchemaElement, encoding format.Encoding, data []byte, n int) (err error) {
	// The third number of the header is how many values the library will make room for.
	header, count := bytes.NewReader(data), uint64(0)
	for range 3 {
		if count, err = binary.ReadUvarint(header); err != nil {
			return err
		}
	}
	switch {
	case count != uint64(n):
		return errShortPage
	case encoding == format.DeltaLengthByteArray:
		d.joined, d.offsets, err = new(delta.LengthByteArrayEncoding).DecodeByteArray(d.joined[:0], data, d.offsets[:0])
	case encoding == format.DeltaByteArray:
		d.joined, d.offsets, err = new(delta.ByteArrayEncoding).DecodeByteArray(d.joined[:0], data, d.offsets[:0])
	case e.Type.V == format.Int32:
		d.ints, err = new(delta.BinaryPackedEncoding).DecodeInt32(d.ints[:0], data)
		d.widen()
		return err
	default:
		d.words, err = new(delta.BinaryPackedEncoding).DecodeInt64(d.words, data)
		return err
	}
	for i := 1; err == nil && i < len(d.offsets); i++ {
		d.bytes = append(d.bytes, text.View(d.joined[d.offsets[i-1]:d.offsets[i]]))
	}
	return err
}
