package matfile

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"testing"

	"github.com/mlp/mlp/data"
)

func TestWrittenVariablesEqualSciPysBytes(t *testing.T) {
	cube, _ := data.NewArray([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 2, 3, 2)
	bias, _ := data.NewArray([]float32{0.5, -1}, 2)
	var got bytes.Buffer
	if err := Write(&got, []Variable{{Name: "Theta1", Array: cube}, {Name: "bias1", Array: bias}}); err != nil {
		t.Fatal(err)
	}
	const text = 116 // SciPy's header text holds the date.
	if want := contentOf(t, "testdata/scipy.mat"); !bytes.Equal(got.Bytes()[text:], want[text:]) {
		t.Errorf("got\n%x\nwant\n%x", got.Bytes()[text:], want[text:])
	}
}

func TestNamesThatMATLABRejectsAreRefused(t *testing.T) {
	one, _ := data.NewArray([]int{1})
	for _, name := range []string{"", "1a", "s.X", "taken"} {
		if Write(io.Discard, []Variable{{Name: "taken", Array: one}, {Name: name, Array: one}}) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func Example() {
	weights, _ := data.NewArray([]float64{1, 2, 3, 4, 5, 6}, 2, 3)
	var file bytes.Buffer
	if err := Write(&file, []Variable{{Name: "W1", Array: weights}}); err != nil {
		log.Fatal(err)
	}
	variables, err := Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range variables {
		fmt.Println(v.Name, v.Kind, v.Shape, v.Array.Float64s())
	}
	// Output: W1 double [2 3] [1 2 3 4 5 6]
}
