package inventorytext

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// maxRanged bounds the names that the ranges of one inventory may stand for.
const maxRanged = 100_000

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
func expand(written string, limit int) ([]string, error) {
	const maxLength = 1000
	if len(written) > maxLength {
		return nil, errors.New("a host's name is too long")
	}
	names := []string{""}
	for strings.Contains(written, "[") {
		parts := firstRange().FindStringSubmatch(written)
		if parts == nil {
			return nil, errNoRange
		}
		items, err := rangeItems(parts[2], parts[3], parts[4], limit/len(names))
		if err != nil {
			return nil, err
		}
		longer := make([]string, 0, len(names)*len(items))
		for _, name := range names {
			for _, item := range items {
				longer = append(longer, name+parts[1]+item)
			}
		}
		names, written = longer, parts[5]
	}
	for i := range names {
		names[i] += written
	}
	return names, nil
}

// rangeItems returns at least one item. Both ends count, and a leading zero sets the width.
func rangeItems(begin, end, step string, limit int) ([]string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	first, last := strings.Index(letters, begin), strings.Index(letters, end)
	item := func(i int) string { return letters[i : i+1] }
	if begin == "" || first < 0 || last < 0 {
		width := 0
		if len(begin) > 1 && begin[0] == '0' {
			width = len(begin)
		}
		if width > 0 && width != len(end) {
			return nil, errors.New("a range with a leading zero needs ends of equal length, as in web[01:20]")
		}
		first, last = rangeNumber(begin, 0), rangeNumber(end, 0)
		item = func(i int) string { return fmt.Sprintf("%0*d", width, i) }
	}
	stride := rangeNumber(step, 1)
	switch {
	case first < 0, last < 0, stride < 1:
		return nil, errNoRange
	case first > last:
		return nil, errors.New("a range ends before it begins")
	case (last-first)/stride >= limit:
		return nil, errLongRange
	}
	var items []string
	for i := first; i <= last; i += stride {
		items = append(items, item(i))
	}
	return items, nil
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
