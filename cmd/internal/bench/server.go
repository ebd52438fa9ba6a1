//go:build unix

package main

import (
	"fmt"
	"net"
	"os/exec"
	"time"
)

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// startServer runs a server until the bench is closed, and returns once it is ready.
func (b *bench) startServer(server *exec.Cmd, ready func() error) error {
	if err := server.Start(); err != nil {
		return fmt.Errorf("%w (`make tools` installs it)", err)
	}
	b.stops = append(b.stops, func() {
		_ = server.Process.Kill() // its data is temporary
		_ = server.Wait()
	})
	deadline := time.Now().Add(time.Minute)
	for {
		err := ready()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
