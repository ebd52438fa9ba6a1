// Package address parses the addresses of hosts and picks among them.
package address

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// An Address is where a host listens.
type Address struct {
	Host string // a canonical IP address or a DNS name; safe to hand to ssh
	Port int    // 0 if none was given
}

// ErrAbsent matches the errors for text that stands for "no address yet".
var ErrAbsent = errors.New("no address")

type absentError string

func (e absentError) Error() string      { return string(e) }
func (absentError) Is(target error) bool { return target == ErrAbsent }

var (
	placeholders = []string{"dhcp", "auto", "manual", "none", "null", "nil", "<nil>", "n/a", "pending", "unknown"}
	// Only text of this form is repeated in a message: it cannot be a password.
	quotable = lazy.Regexp(`^(\d{1,4}(\.\d{1,4}){1,4}([:/]\d{1,6})?|[0-9a-fA-F:]*::[0-9a-fA-F:]*(/\d+)?)$`)
)

// Parse reads an IPv4 address, IPv6 address or DNS name, with or without a
// prefix length, brackets, a port or spaces around it. Its error completes the
// sentence "the address …".
func Parse(text string) (Address, error) {
	text = strings.TrimSpace(text)
	switch ip := (Address{Host: text}).IP(); {
	case ip.Is4() && !ip.IsUnspecified(): // it has only one spelling
		return Address{Host: text}, nil
	case ip.IsValid():
		return fromIP(ip, 0)
	case text == "":
		return Address{}, absentError("is empty")
	case slices.Contains(placeholders, strings.ToLower(text)):
		return Address{}, absentError(fmt.Sprintf("is the placeholder %q", text))
	case text[0] == '-':
		return Address{}, errors.New(`starts with "-", which ssh would read as an option`)
	case strings.Contains(text, "{"):
		return Address{}, errors.New("holds braces, which Ansible could read as a template")
	case strings.Contains(text, "://"):
		return Address{}, errors.New("is a URL, not an IP address or DNS name")
	}
	host, port, err := splitPort(text)
	if err != nil {
		return Address{}, err
	}
	if isDNSName(host) {
		return Address{host, port}, nil
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return fromIP(ip, port)
	}
	if prefix, err := netip.ParsePrefix(host); err == nil {
		// Every address of a /31 or /127 is a host's.
		if prefix == prefix.Masked() && prefix.Bits() < prefix.Addr().BitLen()-1 {
			return Address{}, fmt.Errorf("is the subnet %s, not one host", prefix)
		}
		return fromIP(prefix.Addr(), port)
	}
	if quotable().MatchString(text) {
		return Address{}, fmt.Errorf("%q is not an IP address or DNS name", text)
	}
	return Address{}, errors.New("is not an IP address or DNS name")
}

// isDNSName allows underscores, as container names have them. It refuses a
// numeric last label, because resolvers read 10.1 and 0x7f000001 as IP addresses.
func isDNSName(name string) bool {
	const maxName, maxLabel = 253, 63
	var last string
	for label := range strings.SplitSeq(strings.TrimSuffix(name, "."), ".") {
		if label == "" || len(label) > maxLabel || label != strings.Trim(label, "-") || strings.ContainsFunc(label, foreign) {
			return false
		}
		last = label
	}
	digits := "0123456789"
	if rest, hex := strings.CutPrefix(strings.ToLower(last), "0x"); hex {
		last, digits = rest, digits+"abcdef"
	}
	return len(name) <= maxName && strings.Trim(last, digits) != ""
}

func foreign(r rune) bool {
	return r > unicode.MaxASCII || r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func splitPort(text string) (host string, port int, err error) {
	if !strings.ContainsAny(text, ":[") {
		return text, 0, nil
	}
	host, digits, err := net.SplitHostPort(text)
	if err != nil {
		if inner, ok := strings.CutPrefix(text, "["); ok && strings.HasSuffix(inner, "]") {
			text = strings.TrimSuffix(inner, "]")
		}
		return text, 0, nil
	}
	port, ok := ParsePort(digits)
	if !ok {
		return "", 0, errors.New("has a port that is not a number from 1 to 65535")
	}
	return host, port, nil
}

// ParsePort reads a TCP port number.
func ParsePort(text string) (port int, ok bool) {
	if text == "" { // as most are, and an error would cost an allocation
		return 0, false
	}
	n, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, false
	}
	return int(n), n > 0
}

// WellKnown reports whether a port is that of a common service other than SSH and WinRM.
func WellKnown(port int) bool {
	switch port {
	case 25, 53, 80, 389, 443, 636, 1194, 1433, 1521, 1883, 2049, 2181, 2379, 2380, 3000, 3100, 3306, 3389, 4222, 4646,
		4647, 4648, 5222, 5432, 5601, 5672, 6222, 6379, 6432, 6443, 8000, 8080, 8081, 8086, 8200, 8300, 8301, 8443, 8500,
		8883, 9000, 9001, 9042, 9090, 9092, 9093, 9100, 9182, 9200, 9300, 10050, 10250, 11211, 15672, 26257, 27017,
		50051, 51820:
		return true
	}
	return false
}

// IsLease reports whether text is the placeholder for an address that DHCP hands out.
func IsLease(text string) bool { return strings.EqualFold(strings.TrimSpace(text), "dhcp") }

func fromIP(ip netip.Addr, port int) (Address, error) {
	ip = ip.Unmap()
	if ip.IsUnspecified() {
		return Address{}, absentError("is the placeholder " + ip.String())
	}
	if ip.Zone() != "" && !isDNSName("x"+ip.Zone()+"x") {
		return Address{}, errors.New("has an invalid IPv6 zone")
	}
	return Address{ip.String(), port}, nil
}

// IP returns the host as an IP address, which is invalid for a DNS name.
func (a Address) IP() netip.Addr {
	// Most names are told at a glance, and an error would cost an allocation.
	if a.Host == "" || a.Host[0] > '9' && !strings.Contains(a.Host, ":") {
		return netip.Addr{}
	}
	ip, _ := netip.ParseAddr(a.Host)
	return ip
}

func (a Address) String() string {
	if a.Port == 0 {
		return a.Host
	}
	return net.JoinHostPort(a.Host, strconv.Itoa(a.Port))
}
