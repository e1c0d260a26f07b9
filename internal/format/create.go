package format

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/parallel"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Output is a file being written. Until Commit, its bytes stand in a temporary file beside it.
type Output struct {
	syncing  chan error // of the sync that was started last, until its outcome is taken
	unsynced int

	disk         disk
	name         string
	target, temp string // temp is "" for a device or a pipe, which is written in place
	file         *os.File
	compressor   io.WriteCloser // may be nil
	done         bool
}

// Create starts to write a file, compressed if its name ends in .gz or .zst. The caller defers Abort.
func (a *Access) Create(path string) (*Output, error) {
	target, err := a.locate(path)
	if err != nil {
		return nil, err
	}
	o := &Output{disk: a.disk, name: path, target: target}
	if err := o.open(); err != nil {
		o.Abort()
		return nil, file.Failure("write", path, err)
	}
	return o, nil
}

// maxLinks is the longest chain of symbolic links that is followed.
const maxLinks = 40

func (o *Output) open() (err error) {
	old, err := o.disk.Stat(o.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = o.openTemporary(0o666)
	case err != nil:
	case !old.Mode().IsRegular():
		o.file, err = o.disk.OpenFile(o.target, os.O_WRONLY, 0)
	case old.Mode().Perm()&0o222 == 0:
		err = fs.ErrPermission
	default:
		if err = o.openTemporary(0o600); err == nil {
			err = o.file.Chmod(old.Mode().Perm())
		}
	}
	if err != nil {
		return err
	}
	switch _, compression := cutCompression(o.name); compression {
	case "gzip":
		o.compressor = gzip.NewWriter(o.file)
	case "zstd":
		o.compressor, err = zstd.NewWriter(o.file, zstd.WithEncoderConcurrency(1))
	}
	return err
}

func (o *Output) openTemporary(perm fs.FileMode) (err error) {
	// A link stays a link: the rename replaces the file that it points to.
	for range maxLinks {
		link, err := o.disk.Readlink(o.target)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			folder, _ := filepath.Split(o.target)
			link = folder + link
		}
		o.target = link
	}
	folder, _ := filepath.Split(o.target)
	temp := folder + ".winsql-" + rand.Text() + ".tmp"
	if o.file, err = o.disk.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm); err == nil {
		o.temp = temp
	}
	return err
}

// Write implements io.Writer.
func (o *Output) Write(data []byte) (n int, err error) {
	if o.compressor != nil {
		n, err = o.compressor.Write(data)
	} else {
		n, err = o.file.Write(data)
	}
	if o.unsynced += n; err == nil && o.temp != "" && o.unsynced >= syncBytes {
		err = o.syncAhead()
	}
	return n, file.Failure("write", o.name, err)
}

// syncBytes is how much is written before the disk is set to work on it.
const syncBytes = 2 << 20

// syncAhead starts a sync unless one is running, so that little is left for Commit to wait for.
func (o *Output) syncAhead() error {
	if o.syncing != nil && len(o.syncing) == 0 {
		return nil
	}
	if err := o.awaitSync(); err != nil {
		return err
	}
	syncing := make(chan error, 1)
	o.syncing, o.unsynced = syncing, 0
	go func() { syncing <- o.file.Sync() }()
	return nil
}

func (o *Output) awaitSync() (err error) {
	if o.syncing != nil {
		err, o.syncing = <-o.syncing, nil
	}
	return err
}

// Commit makes the bytes durable and puts them in the place of the old file.
func (o *Output) Commit() error { return file.Failure("write", o.name, o.commit()) }

func (o *Output) commit() error {
	if o.compressor != nil {
		if err := o.compressor.Close(); err != nil {
			return err
		}
	}
	if o.temp == "" {
		o.done = true
		return o.file.Close()
	}
	if err := errors.Join(o.awaitSync(), o.file.Sync()); err != nil {
		return err
	}
	if err := o.file.Close(); err != nil {
		return err
	}
	if err := o.disk.Rename(o.temp, o.target); err != nil {
		return err
	}
	o.done = true
	if runtime.GOOS == "windows" {
		return nil
	}
	parent, _ := filepath.Split(o.target)
	folder, err := o.disk.OpenFile(cmp.Or(parent, "."), os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Abort drops what was written and leaves the old file whole. After Commit it does nothing.
func (o *Output) Abort() {
	if o.done || o.file == nil {
		return
	}
	o.done = true
	// The caller is already reporting the failure that led here.
	_, _ = o.awaitSync(), o.file.Close()
	if o.temp != "" {
		_ = o.disk.Remove(o.temp)
	}
}

// WriteFile writes the batches that rows passes to its argument, and replaces the file only if all
// went well. The format is name, or else the option "format", or else that of the extension.
func WriteFile(team parallel.Team, access *Access, path, name string, fields []vector.Field, options Options,
	rows func(write func(*vector.Batch) error) error,
) error {
	rest := Options{}
	for option, value := range options {
		if strings.EqualFold(option, "format") {
			name = cmp.Or(name, value.Text)
		} else {
			rest[option] = value
		}
	}
	if _, err := access.locate(path); err != nil {
		return err
	}
	if name = cmp.Or(name, ForPath(path)); name == "" {
		return sqlerr.New(sqlerr.File, "cannot tell the format of %s from its name", path).
			WithHint("end it in .%s, or name the format", strings.Join(Names(), ", ."))
	}
	output, err := access.Create(path)
	if err != nil {
		return err
	}
	defer output.Abort()
	writer, err := NewWriter(team, output, name, fields, rest)
	if err != nil {
		return err
	}
	if err := rows(writer.Write); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return output.Commit()
}
