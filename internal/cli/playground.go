package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/playground"
)

func (a *app) playgroundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "playground", Args: arguments(),
		Short: "Train small networks in the browser, and watch them learn",
		Long: `Serve a page on which to train small networks and watch them learn: the regions of each class,
the loss, the weights and each unit's response. Add points or drop in a CSV file, set weights by
hand, or draw a digit. Open the address that it prints, and stop it with Ctrl-C.

It answers only this machine, and uses no network.`,
		Example: "mlp playground\nmlp playground --addr 127.0.0.1:9000",
	}
	address := "127.0.0.1:8090"
	cmd.Flags().Var(parser(func(text string) error {
		address = text
		if host, _, err := net.SplitHostPort(text); err != nil || !playground.IsLoopback(host) {
			return errors.New("it must be a port of this machine, as in 127.0.0.1:9000; from another machine, forward the port with ssh -L")
		}
		return nil
	}), "addr", "listen on the loopback `HOST:PORT`; port 0 is any free one (default: "+address+")")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.servePlayground(cmd.Context(), address) }
	return cmd
}

func (a *app) servePlayground(ctx context.Context, address string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another port with --addr, such as 127.0.0.1:0 for any free one", err)
	}
	defer func() { _ = listener.Close() }()
	if url := "http://" + listener.Addr().String() + "/"; a.json {
		err = a.printJSON(object{"url": url})
	} else {
		a.printf("Open %s in a browser. Ctrl-C stops the playground.\n", url)
	}
	if err := errors.Join(err, a.out.Flush()); err != nil {
		return err
	}
	pages := playground.New(playgroundCommandLine)
	defer pages.Close()
	server := &http.Server{Handler: pages, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}

func playgroundCommandLine(data []string, c mlp.Config) string {
	return shellWords(slices.Concat([]string{"mlp", "train"}, data, []string{"--task", "classify"}, recipeFlags(c)))
}
