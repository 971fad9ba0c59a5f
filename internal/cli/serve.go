package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp/serve"
)

const tokenVariable = "MLP_TOKEN"

type serveFlags struct {
	options                        serve.Options
	address                        string
	tokenFile, certificate, tlsKey string
	logRequests                    bool
}

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve MODEL… [--addr HOST:PORT]",
		Args: func(cmd *cobra.Command, args []string) error {
			return arguments("MODEL")(cmd, args[:min(len(args), 1)])
		},
		Short: "Answer predictions over HTTP",
		Long: `Answer predictions over HTTP: JSON records or CSV at POST /predict, and the Open Inference
Protocol (KServe v2) under /v2. /openapi.json describes these, /healthz, /readyz and /metrics.

A model is named after its file, or by NAME=FILE. With several, post to /models/NAME/predict.
A file that is replaced is loaded again; if it is bad, the model before it stays in service.
If its columns, classes, targets or task differ, it is served with a warning in the log.

With a token in MLP_TOKEN or --token-file, requests need 'Authorization: Bearer TOKEN'. The log
is JSON on standard error, and holds no row's data. SIGTERM or Ctrl-C lets the requests under
way finish, and exits with 0.`,
		Example: `mlp serve iris.mlp
mlp serve churn.mlp price=price-v2.mlp --addr :8443 --token-file token --tls-cert c.pem --tls-key k.pem`,
	}
	f, flags := &serveFlags{address: "127.0.0.1:8080"}, cmd.Flags()
	flags.Var(hostAndPort(&f.address), "addr", "listen on `HOST:PORT`; :PORT is every interface, and port 0 any that is free (default: 127.0.0.1:8080)")
	flags.Var(path(&f.tokenFile), "token-file", "require the bearer token in `FILE`")
	flags.Var(path(&f.certificate), "tls-cert", "serve HTTPS with the PEM certificate chain in `FILE`")
	flags.Var(path(&f.tlsKey), "tls-key", "its private key is in `FILE`")
	flags.Var(atLeast(&f.options.Queue, 1), "queue", "let `N` small predictions wait, and N bulk ones, and answer 503 to more (default: 1024)")
	flags.Var(timeSpan(&f.options.Timeout, time.Millisecond), "timeout", "give a request this much `TIME` to arrive, to wait, and to take its answer (default: 30s)")
	flags.Var(timeSpan(&f.options.DrainDelay, 0), "drain-delay", "after SIGTERM, fail /readyz but go on answering for this `TIME` (default: 0s)")
	flags.BoolVar(&f.options.LockSchema, "lock-schema", false,
		"refuse a new file whose columns, classes, targets or task differ from the model's in service")
	flags.BoolVar(&f.options.AbsentAsMissing, "absent-as-missing", false,
		"take a key that a JSON record lacks as null, for clients that leave out empty values")
	flags.BoolVar(&f.logRequests, "log-requests", false, "log every request, not only those refused")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names, files, err := nameModels(args)
		if err == nil {
			err = f.complete(a.stderr)
		}
		if err != nil {
			return err
		}
		server := serve.New(f.options)
		for i, name := range names {
			if err := server.Watch(cmd.Context(), name, files[i]); err != nil {
				return err
			}
		}
		listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.address)
		if failed, ok := errors.AsType[*net.OpError](err); ok {
			err = failed.Err
		}
		if err != nil {
			return fmt.Errorf("cannot listen on %s: %w; choose another address with --addr", f.address, err)
		}
		defer paceCollector()()
		a.graceful.Store(true)
		return server.Serve(cmd.Context(), listener)
	}
	return cmd
}

// nameModels reads arguments that are FILE or NAME=FILE.
func nameModels(args []string) (names, files []string, _ error) {
	for _, arg := range args {
		name, file, named := strings.Cut(arg, "=")
		if _, err := os.Stat(arg); err == nil || !named || filepath.Base(name) != name {
			name, file = strings.TrimSuffix(filepath.Base(arg), filepath.Ext(arg)), arg
		}
		if file == "-" {
			return nil, nil, usagef("a served model must be a file, which is watched for changes, and not standard input")
		}
		if slices.Contains(names, name) {
			return nil, nil, usagef("two models are named %q; name one yourself, as NAME=%s", name, file)
		}
		names, files = append(names, name), append(files, file)
	}
	return names, files, nil
}

// complete sets the options that are not simply a flag's value.
func (f *serveFlags) complete(log io.Writer) (err error) {
	level := slog.LevelInfo
	if f.logRequests {
		level = slog.LevelDebug
	}
	f.options.Logger = slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: level}))
	if (f.certificate == "") != (f.tlsKey == "") {
		return usagef("--tls-cert and --tls-key go together")
	}
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.tlsKey)
		if err != nil {
			return fmt.Errorf("--tls-cert %s with --tls-key %s: %w", f.certificate, f.tlsKey, err)
		}
		f.options.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	f.options.Token, err = readToken(f.tokenFile)
	return err
}

// readToken refuses an empty token: a secret that failed to arrive must not open the server.
func readToken(file string) (string, error) {
	source := tokenVariable
	token, given := os.LookupEnv(tokenVariable)
	if file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("--token-file %s: %w", file, cause(err))
		}
		source, token, given = file, strings.TrimPrefix(string(text), "\ufeff"), true
	}
	token = strings.TrimSpace(token)
	if given && (token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fmt.Errorf("%s must hold a token: one word of ASCII letters, digits and signs", source)
	}
	return token, nil
}

func hostAndPort(value *string) parser {
	return func(text string) error {
		if _, port, err := net.SplitHostPort(text); err != nil || port == "" {
			return errors.New("it must be a host and a port, such as 127.0.0.1:8080")
		}
		*value = text
		return nil
	}
}

func timeSpan(value *time.Duration, least time.Duration) parser {
	return func(text string) (err error) {
		if *value, err = time.ParseDuration(text); err != nil || *value < least || *value > 24*time.Hour {
			return fmt.Errorf("it must be a time such as 500ms or 30s, from %v to 24h", least)
		}
		return nil
	}
}
