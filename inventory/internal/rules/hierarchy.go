package rules

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

const maxGroupDepth = 100

// A climber walks down the groups to find how deep they nest.
type climber struct {
	groups  map[string]*group
	heights map[*group]int
	path    []string
}

// checkHierarchy refuses cycles, which Ansible answers with a warning and an empty inventory.
func (b *builder) checkHierarchy() error {
	c := &climber{groups: b.groups, heights: map[*group]int{}}
	for _, g := range b.sortedGroups() {
		if err := c.measure(g); err != nil {
			return err
		}
	}
	return nil
}

func tooDeep(g *group) error {
	return diag.New("groups are nested more than %d levels deep", maxGroupDepth).At(g.Origin).Try("Flatten them.")
}

func (c *climber) measure(g *group) error {
	switch {
	// Every group is below "all", so as a child it closes a cycle.
	case slices.Contains(c.path, g.Name), g.Name == ansible.All && len(c.path) > 0:
		return c.cycle(g.Name)
	case c.heights[g] > 0, len(g.Children) == 0:
		return nil
	case len(c.path) > maxGroupDepth:
		return tooDeep(g)
	}
	c.path = append(c.path, g.Name)
	for _, name := range g.Children {
		child := c.groups[name]
		if err := c.measure(child); err != nil {
			return err
		}
		c.heights[g] = max(c.heights[g], c.heights[child]+1)
	}
	c.path = c.path[:len(c.path)-1]
	if c.heights[g] >= maxGroupDepth {
		return tooDeep(g)
	}
	return nil
}

func (c *climber) cycle(name string) error {
	between := c.path[slices.Index(c.path, name)+1:]
	cycle := strings.Join(slices.Concat([]string{name}, between, []string{name}), " > ")
	last := c.groups[c.path[len(c.path)-1]]
	return diag.New("the groups form a cycle: %s", diag.Clip(cycle, 300)).At(last.Origin).Try("Remove one of these children.")
}
