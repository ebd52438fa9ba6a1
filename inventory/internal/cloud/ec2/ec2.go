// Package ec2 asks EC2 how some machines are now. It needs no right but ec2:DescribeInstances.
//
// It signs that one request itself: the SDK's client would add 7 MB to the program, and 6 ms to every run.
package ec2

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
	"github.com/tfinventory/tf-inventory/inventory/internal/live"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Cloud shares sign-ins among its questions. The zero value is ready for use.
type Cloud struct{ sessions amazon.Sessions }

// ArgumentNames lists what the setting live_config may say about who asks, and where.
func ArgumentNames() []string { return append(amazon.ArgumentNames(), "endpoints.ec2") }

// A place is a region of an account. Either is "" if the state does not say.
type place struct{ account, region string }

// Ask answers all of a question, or fails. It makes no request for an empty one.
func (c *Cloud) Ask(ctx context.Context, arguments map[string]any, q live.Question) (*live.Answer, error) {
	questions := byPlace(q)
	places := slices.SortedFunc(maps.Keys(questions), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.region, b.region))
	})
	inquiries := make([]*inquiry, len(places))
	for i, p := range places {
		client, err := c.open(arguments, p.region)
		if err != nil {
			return nil, err
		}
		inquiries[i] = &inquiry{client: client, Question: questions[p], stated: p}
	}
	if err := parallel.Each(len(inquiries), func(i int) error { return inquiries[i].run(ctx) }); err != nil {
		return nil, diag.List(model.Distinct(diag.From(err))) // a failed sign-in is the same everywhere
	}
	answer := &live.Answer{Machines: map[model.Machine]*live.Machine{}, Members: map[live.Group][]*live.Machine{}}
	for _, in := range inquiries {
		in.addTo(answer)
	}
	return answer, nil
}

// byPlace divides a question. Some resources record no account or no region, and get the one that all others have.
func byPlace(q live.Question) map[place]live.Question {
	accounts, regions := map[string]bool{}, map[string]bool{}
	for _, m := range q.Machines {
		accounts[m.Account], regions[m.Region] = true, true
	}
	for _, g := range q.Groups {
		accounts[g.Account], regions[g.Region] = true, true
	}
	usual := place{only(accounts), only(regions)}
	complete := func(account, region string) place {
		return place{cmp.Or(account, usual.account), cmp.Or(region, usual.region)}
	}
	questions := map[place]live.Question{}
	for _, m := range q.Machines {
		p := complete(m.Account, m.Region)
		part := questions[p]
		part.Machines = append(part.Machines, m)
		questions[p] = part
	}
	for _, g := range q.Groups {
		p := complete(g.Account, g.Region)
		part := questions[p]
		part.Groups = append(part.Groups, g)
		questions[p] = part
	}
	return questions
}

// only returns the one text besides "" in a set, or else "".
func only(set map[string]bool) string {
	delete(set, "")
	if len(set) != 1 {
		return ""
	}
	return value.Keys(set)[0]
}

// An inquiry is the part of a question that is about one place.
type inquiry struct {
	*client
	live.Question
	stated place

	// What run finds out.
	account string
	found   map[string]*live.Machine // by id
}

func (in *inquiry) run(ctx context.Context) error {
	if _, err := in.session.SignIn(ctx); err != nil {
		return err
	}
	filters := map[string][]string{}
	for _, m := range in.Machines {
		filters["instance-id"] = append(filters["instance-id"], m.ID)
	}
	for _, g := range in.Groups {
		filters["tag:"+g.Tag] = append(filters["tag:"+g.Tag], g.Value)
	}
	in.found = map[string]*live.Machine{}
	for _, name := range value.Keys(filters) {
		reservations, err := in.describe(ctx, name, model.Distinct(filters[name]))
		if err != nil {
			return err
		}
		for _, r := range reservations {
			in.account = r.Owner
			for _, i := range r.instances() {
				in.found[i.id()] = i.machine(in.region)
			}
		}
	}
	return in.checkPlace(ctx)
}

// checkPlace makes sure that an absence counts: EC2 leaves out another account's machines without a word.
// The answer itself names its account. Only if it is empty is STS asked, which takes no right.
func (in *inquiry) checkPlace(ctx context.Context) (err error) {
	isEmpty := in.account == ""
	if isEmpty {
		if in.account, err = in.session.Account(ctx); err != nil {
			return err
		}
	}
	switch {
	case in.stated.account != "" && in.stated.account != in.account:
		return diag.New("the state has machines in AWS account %s (%s), but the credentials are of account %s",
			diag.Quote(in.stated.account), in.region, diag.Quote(in.account)).
			Try("Ask as the stack's own account: --live-config profile=NAME, or assume_role in a file given there.\n" +
				"One identity asks for a whole state, so --live cannot serve a state that spans accounts.")
	case isEmpty && (in.stated.account == "" || in.stated.region == ""):
		return diag.New("%s has none of the stack's machines, and the state does not say where they are", in.name()).
			Try("Give their account's profile, and their region, in --live-config. If they are all gone, run `terraform apply`.")
	}
	return nil
}

func (in *inquiry) name() string {
	return fmt.Sprintf("EC2 in %s of account %s", in.region, diag.Clip(in.account, 40))
}

func (in *inquiry) addTo(answer *live.Answer) {
	answer.Asked = append(answer.Asked, in.name())
	type tag struct{ key, value any }
	tagged := map[tag][]*live.Machine{}
	for _, id := range value.Keys(in.found) {
		m := in.found[id]
		for key, text := range m.Tags {
			if m.Status != live.Gone {
				tagged[tag{key, text}] = append(tagged[tag{key, text}], m)
			}
		}
	}
	for _, handle := range in.Machines {
		absent := &live.Machine{Handle: handle, Status: live.Gone, Report: in.name() + " has no " + handle.ID}
		answer.Machines[handle] = cmp.Or(in.found[handle.ID], absent)
	}
	for _, g := range in.Groups {
		answer.Members[g] = tagged[tag{g.Tag, g.Value}]
	}
}
