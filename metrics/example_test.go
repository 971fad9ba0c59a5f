package metrics_test

import (
	"fmt"
	"log"

	"github.com/mlp/mlp/metrics"
)

func ExampleNewReport() {
	report, err := metrics.NewReport([]int{0, 0, 1, 1}, []int{0, 1, 1, 1}, []string{"cat", "dog"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report.Text(2))
	// Output:
	//               precision    recall  f1-score   support
	//
	//          cat       1.00      0.50      0.67         2
	//          dog       0.67      1.00      0.80         2
	//
	//     accuracy                           0.75         4
	//    macro avg       0.83      0.75      0.73         4
	// weighted avg       0.83      0.75      0.73         4
}

func ExampleNewConfusion() {
	matrix, err := metrics.NewConfusion([]int{0, 0, 1, 1}, []int{0, 1, 1, 1}, []string{"cat", "dog"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(matrix)
	// Output:
	// true \ predicted  cat  dog
	//              cat    1    1
	//              dog    0    2
}

func ExampleROCAUC() {
	// One column: each row's probability of class 1.
	fmt.Println(metrics.ROCAUC([]int{0, 1, 0, 1}, []float32{0.1, 0.3, 0.6, 0.9}, 1))
	// Output: 0.75 <nil>
}
