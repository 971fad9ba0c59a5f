package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/safetensors"
	"github.com/mlp/mlp/internal/testalloc"
)

func smallModel() *Model {
	return &Model{
		Inputs: encode.Identity(1, 1),
		Layers: []engine.Layer{{In: 1, Out: 2, Bias: true, Activation: engine.Tanh}, {In: 2, Out: 1, Activation: engine.Identity}},
		// A class that looks like the checksum must not be taken for it.
		Target:  &encode.Target{Task: data.Classify, Classes: []string{`"crc32":"12345678"`, "é"}},
		Loss:    engine.SigmoidLoss,
		Members: [][]float32{{1, 2, 3, 4, 5, 6}, {-1, -2, -3, -4, -5, -6}},
	}
}

func bytesOf(t *testing.T, m *Model) []byte {
	t.Helper()
	file, err := m.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// edited returns the small model's file with a change to its header, and the right checksum.
func edited(t *testing.T, from, to string) []byte {
	t.Helper()
	file := bytesOf(t, smallModel())
	end := 8 + binary.LittleEndian.Uint64(file)
	header := bytes.ReplaceAll(file[8:end], []byte(from), []byte(to))
	file = slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, file[end:])
	stored, right := checksum(file)
	copy(stored, right)
	return file
}

func refuses(t *testing.T, want string, file []byte) {
	t.Helper()
	testalloc.Refuses(t, want, func() error {
		_, err := Parse(file, new(any))
		return err
	})
}

func TestAModelComesBackFromItsFile(t *testing.T) {
	want := smallModel()
	file := bytesOf(t, want)
	got, err := Parse(file, new(any))
	if err != nil {
		t.Fatal(err)
	}
	if !Is(file) || !reflect.DeepEqual(got.Members, want.Members) || !reflect.DeepEqual(got.Target, want.Target) || !bytes.Equal(bytesOf(t, got), file) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryFlippedBitIsRefused(t *testing.T) {
	file := bytesOf(t, smallModel())
	for bit := range 8 * len(file) {
		file[bit/8] ^= 1 << (bit % 8)
		if _, err := Parse(file, new(any)); err == nil {
			t.Errorf("bit %d of byte %d goes unnoticed", bit%8, bit/8)
		}
		file[bit/8] ^= 1 << (bit % 8)
	}
}

func TestEveryTruncationAndAnExtraByteAreRefused(t *testing.T) {
	file := bytesOf(t, smallModel())
	for length := range file {
		_, err := Parse(file[:length:length], new(any))
		if err == nil || length > 40 && !strings.Contains(err.Error(), "damaged or cut short") {
			t.Errorf("%d bytes give %v", length, err)
		}
	}
	refuses(t, "checksum", append(file, 0))
}

func TestANewerVersionSaysToUpgrade(t *testing.T) {
	refuses(t, "version 99, and this release reads up to 2; upgrade", edited(t, `"version":"2"`, `"version":"99"`))
}

func TestOtherFilesAreNotModels(t *testing.T) {
	weights, err := safetensors.Encode([]safetensors.Tensor{{Name: "w", Shape: []int{1}, Values: []float32{1}}}, map[string]string{"format": "pt"})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range [][]byte{nil, []byte("a,b\n1,2\n3,4\n"), weights} {
		if _, err := Parse(file, new(any)); !errors.Is(err, ErrNotModel) || Is(file) {
			t.Errorf("%q gives %v", file, err)
		}
	}
}

func TestAHeaderThatDoesNotFitItsTensorsIsRefusedCheaply(t *testing.T) {
	refuses(t, "1 to 256 members", edited(t, `"members":"2"`, `"members":"2000000000"`))
	refuses(t, `no tensor "member.2`, edited(t, `"members":"2"`, `"members":"3"`))
	refuses(t, "cannot fit", edited(t, `\"inputs\":1,`, `\"inputs\":50000000,`))
	refuses(t, "the limit is", edited(t, `\"inputs\":1,`, `\"inputs\":9000000000000000000,`))
	refuses(t, "has shape [2 1], not [1 2]", edited(t, `"shape":[1,2]`, `"shape":[2,1]`))
}

func TestAModelThatCannotRunIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Model){
		"no inputs or no target": func(m *Model) { m.Target = nil },
		"the columns give 3":     func(m *Model) { m.Inputs = encode.Identity(3, 1) },
		"do not fit 3 classes":   func(m *Model) { m.Target.Classes = []string{"a", "b", "c"} },
		`activation "swish"`:     func(m *Model) { m.Layers[0].Activation = "swish" },
		"does not suit":          func(m *Model) { m.Loss = engine.PoissonLoss },
		"always 1":               func(m *Model) { m.Loss = engine.SoftmaxLoss },
		"threshold":              func(m *Model) { m.Threshold = 1 },
		"must be finite":         func(m *Model) { m.Members[1][5] = float32(math.NaN()) },
	} {
		m := smallModel()
		spoil(m)
		refuses(t, want, bytesOf(t, m))
	}
}
