package mlp_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/mlp/mlp"
)

func TestALoadedModelIsTheOneThatWasSaved(t *testing.T) {
	rows := normalValues(3, 5*4)
	for name, model := range numericModels(t) {
		loaded := sure(mlp.Load(bytes.NewReader(fileOf(model))))
		if !bytes.Equal(fileOf(loaded), fileOf(model)) || !slices.Equal(outputsOf(loaded, rows...), outputsOf(model, rows...)) ||
			!reflect.DeepEqual(loaded.Config(), model.Config()) || !reflect.DeepEqual(loaded.History(), model.History()) {
			t.Errorf("%s has changed", name)
		}
	}
}

// resealed gives an edited file the right checksum, so that the edit is reached.
func resealed(file []byte) []byte {
	file = bytes.Clone(file)
	if _, digits, _ := bytes.Cut(file, []byte(`"crc32":"`)); len(digits) >= 8 {
		copy(digits, "00000000")
		copy(digits, fmt.Sprintf("%08x", crc32.ChecksumIEEE(file)))
	}
	return file
}

func TestLoadPassesOnAFailedRead(t *testing.T) {
	if _, err := mlp.Load(iotest.ErrReader(os.ErrPermission)); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func FuzzAModelThatLoadsCanPredictAndBeSaved(f *testing.F) {
	for _, file := range [][]byte{fileOf(mixedModel()), sure(os.ReadFile("testdata/version1.mlp"))} {
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(file[8:end], file[end:])
	}
	f.Fuzz(func(t *testing.T, header, body []byte) {
		file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, body)
		model, err := mlp.Load(bytes.NewReader(resealed(file)))
		if err != nil {
			return
		}
		record := map[string]any{}
		for _, column := range model.Columns() {
			record[column] = 1
		}
		// Either may refuse these values, but neither may panic.
		_, _ = model.PredictRecord(record)
		_ = model.Predict(make([]float32, model.Outputs()), make([]float32, len(record)))
		if _, err := mlp.Load(bytes.NewReader(fileOf(model))); err != nil {
			t.Errorf("saved again, it does not load: %v", err)
		}
	})
}
