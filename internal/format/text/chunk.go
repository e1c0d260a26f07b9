// Package text is what CSV and JSON share: it cuts files into chunks of records in parallel, and
// settles the type of each column from all of its cells.
//
// A worker cannot know where the first record of its chunk starts: a line break may stand inside
// quotes. So it guesses, and reads on to the first record that starts in the next chunk. The guess
// was right if the chunk before it ended there. If not, the chunk is read again from the right
// place, so no byte is read more than twice. Chunks are taken in waves, and nothing that a worker
// found counts, not even an error, until its guess is confirmed.
package text

import (
	"errors"
	"fmt"
	"sync"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/scan"
)

// ChunkSize is the usual size of a chunk, which stays in the processor's cache while it is read.
const ChunkSize = 256 << 10

// Part is the bytes of a file that hold records.
type Part struct {
	File       *file.File
	Index      int // in the input's files
	Start, End int64
}

// Window is some text of a part, from the start of a record.
type Window struct {
	Part  int
	Text  string // valid until the worker's next window
	Stop  int    // records that start here or later belong to the next chunk
	Final bool   // Text reaches the end of the part
}

// ErrShort says that a record goes on past the end of a window that is not final.
var ErrShort = errors.New("the window ends inside a record")

// Chunk is a run of whole records.
type Chunk struct {
	Part       int
	Start, End int64
}

// Walk is one pass over all the records of some parts, which gets a T from each chunk.
type Walk[T any] struct {
	Parts     []Part
	ChunkSize int64
	// Guess returns where a record probably starts in text, which begins anywhere: after its first
	// byte, or at len(text).
	Guess func(worker, part int, text string) int
	// Read reads the records of a window and returns where the next one starts. Its error is
	// ErrShort or a *Fault.
	Read func(worker int, window Window) (result T, used int, err error)
	// Accept gets the chunks in order, while no Read runs.
	Accept func(Chunk, T) error
}

// attempt is the reading of the records that start from offset from up to offset to.
type attempt[T any] struct {
	Chunk
	from, to int64
	result   T
	err      error
}

// wavePerThread is how many chunks a thread reads between two rounds of confirming.
const wavePerThread = 64

// Run does the walk.
func (w *Walk[T]) Run(resources scan.Resources) error {
	var wave []attempt[T]
	var end int64 // of the last confirmed chunk
	size := 1     // the first chunk goes alone, as it gives the others their types
	flush := func() error {
		err := resources.For(len(wave), func(worker, i int) error {
			w.try(worker, &wave[i], wave[i].from != w.Parts[wave[i].Part].Start)
			resources.Progress.Advance()
			return nil
		})
		for i := 0; i < len(wave) && err == nil; i++ {
			if err = resources.Err(); err == nil {
				end, err = w.confirm(&wave[i], end)
			}
		}
		wave, size = wave[:0], wavePerThread*max(1, resources.Threads)
		return err
	}
	for _, part := range w.Parts {
		resources.Progress.Expect(int((part.End - part.Start + w.ChunkSize - 1) / w.ChunkSize))
	}
	for p, part := range w.Parts {
		for from := part.Start; from < part.End; from += w.ChunkSize {
			wave = append(wave, attempt[T]{Chunk: Chunk{Part: p, Start: from}, from: from, to: min(from+w.ChunkSize, part.End)})
			if len(wave) == size {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

// confirm accepts a chunk that follows one which ended at end, and returns its own end.
func (w *Walk[T]) confirm(a *attempt[T], end int64) (int64, error) {
	part := w.Parts[a.Part]
	if a.from != part.Start && end >= a.to {
		return end, nil
	}
	if a.from != part.Start && a.Start != end {
		a.Start = end
		w.try(0, a, false)
	}
	if a.err != nil {
		return 0, locate(a.err, part, a.Start)
	}
	return a.End, w.Accept(a.Chunk, a.result)
}

func locate(err error, part Part, start int64) error {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.In(part.File, start)
	}
	return err
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (w *Walk[T]) try(worker int, a *attempt[T], guess bool) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	part := w.Parts[a.Part]
	for beyond := w.ChunkSize/64 + 1; ; beyond = min(8*beyond, file.MaxRecordSize) {
		from, to := a.Start, min(a.to+beyond, part.End)
		if guess {
			from--
		}
		if *buffer, a.err = part.File.Read(from, to-from, *buffer); a.err != nil {
			return
		}
		text := View(*buffer)
		if guess {
			skipped := w.Guess(worker, a.Part, text)
			text, a.Start, guess = text[skipped:], from+int64(skipped), false
		}
		if a.Start >= a.to {
			return
		}
		var used int
		a.result, used, a.err = w.Read(worker, Window{a.Part, text, int(a.to - a.Start), to == part.End})
		a.End = a.Start + int64(used)
		if !errors.Is(a.err, ErrShort) {
			// Other faults may come from reading bytes that are not text.
			if fault, ok := errors.AsType[*Fault](a.err); ok {
				used = fault.Offset
			}
			if fault := CheckUTF8(wholeCharacters(text, used)); fault != nil {
				a.err = fault
			}
			return
		}
		if beyond >= file.MaxRecordSize {
			a.err = TooLarge(used)
			return
		}
	}
}

// wholeCharacters returns text up to n, and on to the end of the character that stands there.
func wholeCharacters(text string, n int) string {
	for n < len(text) && text[n]&0xC0 == 0x80 {
		n++
	}
	return text[:n]
}

// TooLarge returns the fault of a record that starts at an offset and is past the limit of size.
func TooLarge(offset int) *Fault {
	return &Fault{
		Offset: offset, PastLimit: true, Hint: "look for a quote or a bracket that is never closed",
		Message: fmt.Sprintf("the record is larger than the limit of %s", memory.FormatSize(file.MaxRecordSize)),
	}
}
