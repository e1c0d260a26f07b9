package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Hashes",
		define("md5(s)", "The MD5 digest, in hexadecimal.", digest(md5.New)),
		define("sha1(s)", "The SHA-1 digest, in hexadecimal.", digest(sha1.New)).alias("sha"),
		define("sha256(s)", "The SHA-256 digest, in hexadecimal.", digest(sha256.New)),
		define("sha2(s, bits)", "The SHA-2 digest of 224, 256, 384 or 512 bits; NULL for other sizes.",
			takes(binaryType, intType).gives(textType, perRowText(func(buf []byte, r row) ([]byte, error) {
				if newHash := sha2Sizes[r.word(1)]; newHash != nil {
					return appendDigest(buf, newHash(), r.text(0)), nil
				}
				return buf, errNull
			}))),
		define("crc32(s)", "The CRC-32 checksum.", takes(binaryType).gives(longType, each1(func(s string) int64 {
			return int64(crc32.ChecksumIEEE([]byte(s)))
		}))),
		define("hash(x, ...)", "Spark's 32-bit Murmur3 hash of the values.", takes(anyType).gives(intType, hasher(murmur3).code())),
		define("xxhash64(x, ...)", "Spark's 64-bit xxHash of the values.", takes(anyType).gives(longType, hasher(xxHash).code())),
	)
}

var sha2Sizes = map[int64]func() hash.Hash{0: sha256.New, 224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}

func appendDigest(buf []byte, h hash.Hash, s string) []byte {
	h.Write([]byte(s))
	return hex.AppendEncode(buf, h.Sum(nil))
}

func digest(newHash func() hash.Hash) binder {
	return takes(binaryType).gives(textType, perRowText(func(buf []byte, r row) ([]byte, error) {
		return appendDigest(buf, newHash(), r.text(0)), nil
	}))
}

// hasher hashes bytes from a seed. The hash of one value is the seed of the next.
type hasher func(seed int64, data []byte) int64

func (h hasher) code() code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		const sparkSeed = 42
		scratch := make([]byte, 0, 64)
		for i := range out.Words {
			out.Words[i] = sparkSeed
			for _, arg := range args {
				out.Words[i] = h.fold(out.Words[i], arg, i, scratch)
			}
		}
	}).withNulls().withCodes()
}

// fold hashes the bytes by which Spark holds a value.
func (h hasher) fold(seed int64, v *vector.Vector, i int, scratch []byte) int64 {
	if v.IsNull(i) {
		return seed
	}
	switch v.Type.Layout() {
	case vector.TextLayout:
		return h(seed, append(scratch, v.Text(i)...))
	case vector.WideLayout:
		data := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(scratch, uint64(v.Wides[i].HighBits())), v.Wides[i].LowBits())
		for len(data) > 1 && int8(data[0]) == int8(data[1])>>7 { // the shortest two's complement
			data = data[1:]
		}
		return h(seed, data)
	case vector.FloatLayout:
		word := math.Float64bits(v.Floats()[i] + 0) // adding zero drops the sign of a zero
		if math.IsNaN(v.Floats()[i]) {
			word = 0x7FF8 << 48
		}
		return h(seed, binary.LittleEndian.AppendUint64(scratch, word))
	case vector.StructLayout:
		for _, child := range v.Children {
			seed = h.fold(seed, child, i, scratch)
		}
		return seed
	case vector.ArrayLayout:
		for lo, hi := v.Span(i); lo < hi; lo++ {
			seed = h.fold(seed, v.Elements(), lo, scratch)
		}
		return seed
	}
	data := binary.LittleEndian.AppendUint64(scratch, uint64(v.Words[i]))
	if wordBits(v.Type) < 64 || v.Type.Kind == vector.Boolean {
		data = data[:4]
	}
	return h(seed, data)
}

// murmur3 is Spark's variant, which mixes each byte of the tail as a block of its own.
func murmur3(seed int64, data []byte) int64 {
	h, length := uint32(seed), uint32(len(data))
	for len(data) > 0 {
		block, size := uint32(int8(data[0])), 1
		if len(data) >= 4 {
			block, size = binary.LittleEndian.Uint32(data), 4
		}
		h = bits.RotateLeft32(h^bits.RotateLeft32(block*0xCC9E2D51, 15)*0x1B873593, 13)*5 + 0xE6546B64
		data = data[size:]
	}
	h ^= length
	h = (h ^ h>>16) * 0x85EBCA6B
	h = (h ^ h>>13) * 0xC2B2AE35
	return int64(int32(h ^ h>>16))
}

func xxHash(seed int64, data []byte) int64 {
	var h xxhash.Digest
	h.ResetWithSeed(uint64(seed))
	_, _ = h.Write(data) // it never fails
	return int64(h.Sum64())
}
