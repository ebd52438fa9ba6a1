// Package detach keeps a program from asking the user anything.
package detach
