package metrics

import "math"

// RMSE is the root mean squared error. With several targets (columns) it is the
// mean of each one's.
func RMSE[F Float](truth, predicted []F, columns int) (float64, error) {
	return meanOverTargets(truth, predicted, columns, func(_, residuals []float64) float64 {
		return math.Sqrt(sumOfSquares(residuals, 0) / float64(len(residuals)))
	})
}

// MAE is the mean absolute error over all rows and targets (columns).
func MAE[F Float](truth, predicted []F, columns int) (float64, error) {
	return meanOverTargets(truth, predicted, columns, func(_, residuals []float64) float64 {
		for i, r := range residuals {
			residuals[i] = math.Abs(r)
		}
		return mean(residuals)
	})
}

// R2 is the coefficient of determination, 1 − Σ(y−ŷ)² / Σ(y−ȳ)². With several
// targets (columns) it is the mean of each one's. A constant target scores 1 if
// it is predicted exactly and 0 otherwise. A single row scores NaN.
func R2[F Float](truth, predicted []F, columns int) (float64, error) {
	return meanOverTargets(truth, predicted, columns, func(y, residuals []float64) float64 {
		// Measured from its first value, a constant target has exactly no spread;
		// its own mean could be off by a rounding error.
		first := y[0]
		for i := range y {
			y[i] -= first
		}
		missed, spread := sumOfSquares(residuals, 0), sumOfSquares(y, mean(y))
		switch {
		case len(y) < 2:
			return math.NaN()
		case missed == 0:
			return 1
		case spread == 0:
			return 0
		}
		return 1 - missed/spread
	})
}

// ResidualNorm is the Frobenius norm of truth − predicted: the root of the sum
// of all squared errors.
func ResidualNorm[F Float](truth, predicted []F) (float64, error) {
	return meanOverTargets(truth, predicted, 1, func(_, residuals []float64) float64 {
		return math.Sqrt(sumOfSquares(residuals, 0))
	})
}

// meanOverTargets scores each column in float64. metric may change its arguments.
func meanOverTargets[F Float](truth, predicted []F, columns int, metric func(y, residuals []float64) float64) (float64, error) {
	if err := checkShape(len(truth), len(predicted), columns); err != nil {
		return 0, err
	}
	if err := checkFinite("the true value", truth); err != nil {
		return 0, err
	}
	if err := checkFinite("the prediction", predicted); err != nil {
		return 0, err
	}
	rows := len(truth) / columns
	y, residuals, results := make([]float64, rows), make([]float64, rows), make([]float64, columns)
	for j := range results {
		for i := range y {
			y[i] = float64(truth[i*columns+j])
			residuals[i] = y[i] - float64(predicted[i*columns+j])
		}
		results[j] = metric(y, residuals)
	}
	return mean(results), nil
}

func sumOfSquares(x []float64, centre float64) float64 {
	total := 0.0
	for _, v := range x {
		total += (v - centre) * (v - centre)
	}
	return total
}
