package inventorytext

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

var (
	withPort   = lazy.Regexp(`^(?:\[(.+)\]|((?:[^:\[\]]|\[[^\]]*\])*)):(\d+)$`)
	soundRange = lazy.Regexp(`(?i)\[([a-z]:[a-z]|[\da-f]+:[\da-f]+)(:\d+)?\]`)
	dnsLabels  = lazy.Regexp(`^([\pL\pN_][\pL\pN_-]*[\pL\pN]|[\pL\pN])(\.([\pL\pN_][\pL\pN_-]*[\pL\pN]|[\pL\pN]))*$`)
	firstRange = lazy.Regexp(`^([^\[\]]*)\[(\d*|[a-zA-Z]):(\d+|[a-zA-Z])(?::(\d+))?\](.*)$`)

	errNoRange   = errors.New("a bracket in a host's name must hold a range, as in web[01:20], db-[a:f] or web[0:20:2]")
	errLongRange = fmt.Errorf("ranges stand for more than the limit of %d hosts", maxRanged)
)

// splitPort cuts NAME:PORT or [ADDRESS]:PORT. Ansible sees a port only after a sound name or address.
func splitPort(written string) (name, port string) {
	if !strings.Contains(written, ":") {
		return written, ""
	}
	parts := withPort().FindStringSubmatch(written)
	if parts == nil {
		return written, ""
	}
	name = parts[1] + parts[2]
	sample := soundRange().ReplaceAllString(name, "1")
	ip, err := netip.ParseAddr(sample)
	if err == nil && ip.Zone() == "" || dnsLabels().MatchString(sample) {
		return name, strings.TrimLeft(parts[3], "0")
	}
	return written, ""
}

// expand returns the names that a name with ranges stands for, if they are no more than limit.
// It makes none before it has checked every range, so that a refusal costs little.
func expand(written string, limit int) ([]string, error) {
	if len(written) > maxNameLength {
		return nil, errors.New("a host's name is too long")
	}
	var ranges []hostRange
	for strings.Contains(written, "[") {
		parts := firstRange().FindStringSubmatch(written)
		if parts == nil {
			return nil, errNoRange
		}
		r, err := parseRange(parts[2], parts[3], parts[4])
		if err != nil {
			return nil, err
		}
		if r.length() > limit {
			return nil, errLongRange
		}
		limit /= r.length()
		r.prefix, written = parts[1], parts[5]
		ranges = append(ranges, r)
	}
	names := []string{""}
	for _, r := range ranges {
		names = r.after(names)
	}
	for i := range names {
		names[i] += written
	}
	return names, nil
}

// A hostRange has at least one item. Both ends count.
type hostRange struct {
	prefix              string // the text before it
	first, last, stride int
	item                func(int) string
}

func (r hostRange) length() int { return (r.last-r.first)/r.stride + 1 }

// after returns each of the names followed by each of the range's items.
func (r hostRange) after(names []string) []string {
	longer := make([]string, 0, len(names)*r.length())
	for _, name := range names {
		for i := r.first; i <= r.last; i += r.stride {
			longer = append(longer, name+r.prefix+r.item(i))
		}
	}
	return longer
}

// parseRange reads a range of letters or numbers. A leading zero sets the width.
func parseRange(begin, end, step string) (hostRange, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	r := hostRange{first: strings.Index(letters, begin), last: strings.Index(letters, end), stride: rangeNumber(step, 1)}
	r.item = func(i int) string { return letters[i : i+1] }
	if begin == "" || r.first < 0 || r.last < 0 {
		width := 0
		if len(begin) > 1 && begin[0] == '0' {
			width = len(begin)
		}
		if width > 0 && width != len(end) {
			return r, errors.New("a range with a leading zero needs ends of equal length, as in web[01:20]")
		}
		r.first, r.last = rangeNumber(begin, 0), rangeNumber(end, 0)
		r.item = func(i int) string { return fmt.Sprintf("%0*d", width, i) }
	}
	switch {
	case r.first < 0, r.last < 0, r.stride < 1:
		return r, errNoRange
	case r.first > r.last:
		return r, errors.New("a range ends before it begins")
	}
	return r, nil
}

// rangeNumber returns -1 for what is no number of a sensible size.
func rangeNumber(text string, ifEmpty int) int {
	if text == "" {
		return ifEmpty
	}
	n, err := strconv.ParseUint(text, 10, 30)
	if err != nil {
		return -1
	}
	return int(n)
}
