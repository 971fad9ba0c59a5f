package matfile

import (
	"bufio"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"

	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/signature"
)

func (f *file) readLevel5(r *bufio.Reader) error {
	head := make([]byte, signature.MAT5HeaderBytes)
	if err := rawarray.Fill(r, head); err != nil {
		return err
	}
	order := signature.MAT5Order(head)
	if order == nil {
		return rawarray.Damaged("the header has no version")
	}
	if order.Uint16(head[124:]) == signature.MATVersion73 {
		return errors.New("this is a version 7.3 MAT-file, which is HDF5 inside; load it in MATLAB or Octave and save it again with save -v7")
	}
	for {
		if _, err := r.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		e, err := readTag(r, order)
		if err != nil {
			return err
		}
		if e.code == miCOMPRESSED {
			err = f.readCompressed(e)
		} else {
			err = f.readMatrix(e, "", 0)
		}
		if err == nil {
			err = rawarray.Skip(e, e.N)
		}
		if errors.Is(err, zlib.ErrChecksum) || errors.Is(err, zlib.ErrHeader) || errors.As(err, new(flate.CorruptInputError)) {
			return rawarray.Damaged("%v", err)
		}
		if err != nil {
			return err
		}
	}
}

func (f *file) readCompressed(packed *element) error {
	inflated, err := zlib.NewReader(packed)
	if err != nil {
		return rawarray.Explain(err)
	}
	e, err := readTag(inflated, packed.order)
	if err != nil {
		return err
	}
	f.packed, f.unpacked = f.packed+packed.size, f.unpacked+e.size
	if err := f.budget.Limit.Expansion(f.packed, f.unpacked); err != nil {
		return err
	}
	if err := f.readMatrix(e, "", 0); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, e); err != nil {
		return rawarray.Explain(err)
	}
	return rawarray.End(inflated)
}
