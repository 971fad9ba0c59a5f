package safetensors_test

import (
	"encoding/binary"
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/safetensors"
	"github.com/mlp/mlp/internal/testalloc"
)

func file(header, body string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+body...)
}

func read(file []byte, name string) (safetensors.Tensor, error) {
	f, err := safetensors.Parse(file)
	if err != nil {
		return safetensors.Tensor{}, err
	}
	return f.Tensor(name)
}

func TestTensorsAndMetadataComeBackFromAnAlignedFile(t *testing.T) {
	tensors := []safetensors.Tensor{
		{Name: "z", Shape: []int{2, 3}, Values: []float32{1, -2, 3e38, 1e-45, 0, 6}},
		{Name: "empty", Shape: []int{0, 4}, Values: []float32{}},
		{Name: "a \"é\"", Shape: []int{}, Values: []float32{7}},
	}
	encoded, err := safetensors.Encode(tensors, map[string]string{"note": "<\n>"})
	if err != nil {
		t.Fatal(err)
	}
	f, err := safetensors.Parse(encoded)
	if err != nil {
		t.Fatal(err)
	}
	if length := binary.LittleEndian.Uint64(encoded); length%8 != 0 || f.Metadata["note"] != "<\n>" || len(f.Names()) != 3 {
		t.Errorf("the header has %d bytes, the metadata %q and the names %q", length, f.Metadata, f.Names())
	}
	for _, want := range tensors {
		if got, err := f.Tensor(want.Name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestEveryFloatTypeBecomesFloat32(t *testing.T) {
	for entry, body := range map[string]string{ // 1.5 and −2
		`"F16","data_offsets":[0,4]`:  "\x00\x3e\x00\xc0",
		`"BF16","data_offsets":[0,4]`: "\xc0\x3f\x00\xc0",
		`"F32","data_offsets":[0,8]`:  "\x00\x00\xc0\x3f\x00\x00\x00\xc0",
		`"F64","data_offsets":[0,16]`: "\x00\x00\x00\x00\x00\x00\xf8\x3f\x00\x00\x00\x00\x00\x00\x00\xc0",
	} {
		got, err := read(file(`{"x":{"shape":[2],"dtype":`+entry+`}}`, body), "x")
		if err != nil || !slices.Equal(got.Values, []float32{1.5, -2}) {
			t.Errorf("%s gives %v, %v", entry, got.Values, err)
		}
	}
}

func TestAFalseHeaderIsRefusedCheaply(t *testing.T) {
	tensor := func(rest string) []byte { return file(`{"x":{"dtype":"F32",`+rest+`}}`, "12345678") }
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"no safetensors header", []byte("a,b\n1,2\n3,4\n")},
		{"claims 1099511627776 bytes", append(binary.LittleEndian.AppendUint64(nil, 1<<40), "{}"...)},
		{"not valid", file(`{"x":`, "")},
		{"not valid", file(`{"__metadata__":{"a":1}}`, "")},
		{`no tensor "x"`, file(`{}`, "")},
		{`type "I64"`, file(`{"x":{"dtype":"I64","shape":[1],"data_offsets":[0,8]}}`, "12345678")},
		{"claims bytes", tensor(`"shape":[1000000000],"data_offsets":[0,4000000000]`)},
		{"claims bytes", tensor(`"shape":[2],"data_offsets":[-4,4]`)},
		{"claims bytes", tensor(`"shape":[1],"data_offsets":[8,4]`)},
		{"claims bytes", tensor(`"shape":[-1,-2],"data_offsets":[0,8]`)},
		{"cannot fill", tensor(`"shape":[3],"data_offsets":[0,8]`)},
		{"cannot fill", tensor(`"shape":[4294967296,4294967296],"data_offsets":[0,0]`)},
		{"overlap", tensor(`"shape":[2],"data_offsets":[0,8]},"y":{"dtype":"F32","shape":[2],"data_offsets":[0,8]`)},
	} {
		testalloc.Refuses(t, c.want, func() error {
			_, err := read(c.file, "x")
			return err
		})
	}
}
