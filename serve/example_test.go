package serve_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/serve"
)

// A Server can be mounted under a prefix of a program's own routes.
func Example() {
	and, err := mlp.NewModel(mlp.Weights{
		Layers:  []mlp.Layer{{Weights: [][]float32{{2}, {2}}, Biases: []float32{-3}}},
		Classes: []string{"no", "yes"},
	})
	if err != nil {
		log.Fatal(err)
	}
	server := serve.New(serve.Options{})
	if err := server.SetModel("and", and); err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/ml/", http.StripPrefix("/ml", server))

	request := httptest.NewRequest(http.MethodPost, "/ml/predict", strings.NewReader("[[1, 1], [0, 1]]"))
	request.Header.Set("Accept", "text/csv")
	response := httptest.NewRecorder()
	mux.ServeHTTP(response, request)
	_, _ = io.Copy(os.Stdout, response.Body)
	// Output:
	// prediction,p_no,p_yes
	// yes,0.26894142,0.73105858
	// no,0.73105858,0.26894142
}
