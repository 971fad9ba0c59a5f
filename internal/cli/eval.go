package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/metrics"
)

type evalFlags struct {
	*dataFlags
	decision  *thresholdFlags
	relabel   relabelling
	digits, k int
	confusion bool
	l2        float64
}

func (a *app) evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "eval MODEL DATA", Args: arguments("MODEL", "DATA"),
		Short: "Measure a model on rows whose answers are known",
		Long: `Measure a model on rows whose answers are known. For an honest score, use rows that it was
not trained on.

For classes it prints scikit-learn's classification report, and for each number RMSE, MAE and R².
The baseline is the score of the best constant answer. Where a class is rare, a note gives ROC AUC
and average precision, which the model is then judged by. --json gives more: verdict, loss, log_loss,
roc_auc, average_precision, balanced_accuracy, top_k_accuracy, residual_norm (Frobenius) and
binary_cross_entropy (the mean over all outputs). A score that is undefined is null.`,
		Example: `mlp eval churn.mlp last_month.csv --confusion
mlp eval churn.mlp last_month.csv --threshold 0.3 --positive yes --json
mlp eval model.mlp t10k-images-idx3-ubyte.gz --labels t10k-labels-idx1-ubyte.gz
mlp eval course.mlp ex3data1.mat --l2 1 --json`,
	}
	f := &evalFlags{digits: 3}
	cmd.Flags().Var(between(&f.digits, 0, 17), "digits", "show `N` digits after the point (default: 3)")
	cmd.Flags().BoolVar(&f.confusion, "confusion", false, "add the confusion matrix")
	cmd.Flags().Var(notNegative(&f.l2), "l2", "add the penalty of train's --l2 `λ` to the loss, which gives the course's cost")
	cmd.Flags().Var(atLeast(&f.k, 1), "top-k", "the `K` of top_k_accuracy (default: 5, or one less than the classes)")
	f.relabel, f.decision, f.dataFlags = addRelabelFlag(cmd), addThresholdFlags(cmd), a.addDataFlags(cmd, forScoring)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		model, err := a.loadModelFor(args[0], args[1], f.read.Labels)
		if err != nil {
			return err
		}
		if f.confusion && model.Task() != data.Classify {
			return usagef("--confusion needs one class a row, but the model's task is %s", model.Task())
		}
		if model, err = f.decision.apply(a, model); err != nil {
			return err
		}
		e, err := f.evaluate(model, args[1])
		if err != nil {
			return err
		}
		verdict := e.Verdict()
		defer a.tellVerdict(model, e, verdict)
		return f.print(model, e, verdict)
	}
	return cmd
}

func (f *evalFlags) evaluate(model *mlp.Model, argument string) (*mlp.Evaluation, error) {
	set, err := f.setFor(model, argument)
	if err != nil {
		return nil, err
	}
	if model, err = f.relabel.matching(model, set.Classes()); err != nil {
		return nil, err
	}
	e, err := model.Score(set)
	if err != nil {
		return nil, err
	}
	f.app.notify(message.Of(e)...)
	return e, f.relabel.evaluation(e, model.Classes())
}

func (f *evalFlags) print(model *mlp.Model, e *mlp.Evaluation, verdict mlp.Verdict) (err error) {
	a := f.app
	var confusion *metrics.Confusion
	if f.confusion {
		if confusion, err = metrics.NewConfusion(e.Truth, predictedClasses(e), e.Classes); err != nil {
			return err
		}
	}
	if a.json {
		result := scores(model, e, verdict, f.k)
		if result["loss"] = e.Cost(f.l2); confusion != nil {
			result["confusion"] = confusion
		}
		return a.printJSON(result)
	}
	if f.cmd.Flags().Changed("l2") {
		a.noticef("the loss with --l2 %v is %.6f", f.l2, e.Cost(f.l2))
	}
	if e.Report == nil {
		a.printRegression(model, e, verdict, f.digits)
		return nil
	}
	if verdict.Imbalanced {
		a.notice("with rare classes, go by the order of the rows: " + describe.Order(verdict.Order))
	}
	a.noticef("the baseline, always giving the commonest answer, has an accuracy of %.*f", f.digits, e.Baseline)
	if a.printf("%s", e.Report.Text(f.digits)); confusion != nil {
		a.printf("\n%s", confusion)
	}
	return nil
}
