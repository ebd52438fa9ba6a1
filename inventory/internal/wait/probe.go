package wait

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
)

// probe waits for the banner, since a forwarded port accepts connections long
// before anything listens behind it. Its errors do not hold the address.
func probe(ctx context.Context, t Target) error {
	if t.EndpointErr != nil {
		return permanent{t.EndpointErr}
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", t.Endpoint())
	if err != nil {
		return dialReason(err)
	}
	defer conn.Close()
	if t.Kind == connection.WinRM {
		return nil
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	const maxPreamble = 8 << 10 // a server may send other lines first
	lines := bufio.NewScanner(io.LimitReader(conn, maxPreamble))
	spoke := false
	for lines.Scan() {
		spoke = true
		if strings.HasPrefix(lines.Text(), "SSH-") {
			return nil
		}
	}
	switch {
	case spoke:
		return errors.New("the port answers, but with no SSH banner")
	case ctx.Err() != nil:
		return errors.New("the port is open, but sends no SSH banner")
	}
	return errors.New("the connection was closed before an SSH banner")
}

func dialReason(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("the name does not resolve: %s", lookup.Err)
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err
	}
	return errors.New("no answer; a firewall may be dropping the connection")
}
