package pattern

import (
	"cmp"
	"strconv"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A subscript picks hosts by their position: [2], [-1], [2:4] or [2:].
type subscript struct {
	first, last int
	single      bool // there is no last, and the first must exist
	dashed      bool // it was written as [2-4], which looks like a glob
}

var endSubscript = lazy.Regexp(`^(.+)\[(?:(-?\d+)|(\d+)([:-])(\d*))\]$`)

func cutSubscript(text string) (string, *subscript) {
	parts := endSubscript().FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	name, index, first, separator, last := parts[1], parts[2], parts[3], parts[4], parts[5]
	// A number that is too large comes back as the largest, which is past any end too.
	s := &subscript{dashed: separator == "-"}
	s.first, _ = strconv.Atoi(cmp.Or(index, first))
	s.last, _ = strconv.Atoi(cmp.Or(last, "-1"))
	s.single = index != "" || s.last == 0 // Ansible reads [2:0] as [2]
	return name, s
}

// of returns the hosts at the subscript, or false if it asks for one that is not there.
func (s *subscript) of(hosts []*model.Host) ([]*model.Host, bool) {
	if len(hosts) == 0 {
		return nil, true
	}
	first, last := s.first, s.last
	if first < 0 {
		first += len(hosts)
	}
	if last < 0 || last >= len(hosts) {
		last = len(hosts) - 1
	}
	switch {
	case s.single && (first < 0 || first >= len(hosts)):
		return nil, false
	case s.single:
		return hosts[first : first+1], true
	case first > last:
		return nil, true
	}
	return hosts[first : last+1], true
}
