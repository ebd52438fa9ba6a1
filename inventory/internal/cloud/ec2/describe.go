package ec2

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
)

const (
	maxFilterValues = 200 // in one call
	pageLength      = 1000
	maxPageSize     = 64 << 20
)

// A client calls DescribeInstances in one region.
type client struct {
	session          *amazon.Session
	region, endpoint string
}

type page struct {
	XMLName xml.Name `xml:"DescribeInstancesResponse"`
	// Reservations is nil if the element is missing, which is not the same as empty.
	Reservations *struct {
		Items []reservation `xml:"item"`
	} `xml:"reservationSet"`
	NextToken string `xml:"nextToken"`
}

type reservation struct {
	ID           string    `xml:"reservationId"`
	Owner        string    `xml:"ownerId"`
	Requester    string    `xml:"requesterId"`
	Descriptions []element `xml:"instancesSet>item"`
}

func (r reservation) instances() (all []instance) {
	for _, description := range r.Descriptions {
		all = append(all, instance{description, &r})
	}
	return all
}

func (r reservation) isSound() bool {
	return r.Owner != "" && len(r.Descriptions) > 0 && slice.Every(r.instances(), instance.isSound)
}

var escapeWildcards = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

// describe returns all that has one of some values. Ids go in a filter too: as InstanceId.N, one unknown id would fail the call.
func (c *client) describe(ctx context.Context, filter string, values []string) ([]reservation, error) {
	var all []reservation
	for batch := range slices.Chunk(values, maxFilterValues) {
		form := url.Values{
			"Action": {"DescribeInstances"}, "Version": {"2016-11-15"},
			"MaxResults": {strconv.Itoa(pageLength)}, "Filter.1.Name": {filter},
		}
		for i, text := range batch {
			form.Set("Filter.1.Value."+strconv.Itoa(i+1), escapeWildcards.Replace(text))
		}
		reservations, err := c.allPages(ctx, form)
		if err != nil {
			return nil, c.explain(err)
		}
		all = append(all, reservations...)
	}
	return all, nil
}

func (c *client) allPages(ctx context.Context, form url.Values) ([]reservation, error) {
	var all []reservation
	seen := map[string]bool{}
	for {
		p, err := c.pageWithRetries(ctx, form.Encode())
		if err != nil {
			return nil, err
		}
		all = append(all, p.Reservations.Items...)
		switch {
		case p.NextToken == "":
			return all, nil
		case seen[p.NextToken]:
			return nil, rest.Garbled(c.endpoint)
		}
		seen[p.NextToken] = true
		form.Set("NextToken", p.NextToken)
	}
}

// pageWithRetries bears throttling for as long as ctx allows, since all of an account's callers share one rate.
func (c *client) pageWithRetries(ctx context.Context, form string) (*page, error) {
	attempts := cmp.Or(c.session.Config.RetryMaxAttempts, rest.DefaultRetries.Max+1)
	wait := rest.DefaultRetries.WaitMin
	for attempt := 1; ; attempt++ {
		p, err := c.page(ctx, form)
		cause := rest.CauseOf(err)
		mayPass := cause == rest.Throttled || cause == rest.Unreachable && attempt < attempts
		if !mayPass || !rest.Pause(ctx, wait/2+rand.N(wait/2)) {
			return p, err
		}
		wait = min(2*wait, rest.DefaultRetries.WaitMax)
	}
}

func (c *client) page(ctx context.Context, form string) (*page, error) {
	response, err := c.post(ctx, form)
	if err != nil {
		return nil, c.session.Failure(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageSize))
	if err != nil {
		return nil, rest.Unreachable.Of(rest.CutShort(len(body), err))
	}
	if response.StatusCode != http.StatusOK {
		var refusal struct {
			Code string `xml:"Errors>Error>Code"`
		}
		_ = xml.Unmarshal(body, &refusal) // a proxy's has only its status
		return nil, rest.Refusal{Status: response.StatusCode, Code: rest.Code(refusal.Code)}
	}
	p := new(page)
	if xml.Unmarshal(body, p) != nil || p.Reservations == nil || !slice.Every(p.Reservations.Items, reservation.isSound) {
		return nil, rest.Garbled(c.endpoint)
	}
	return p, nil
}

func (c *client) post(ctx context.Context, form string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint+"/", strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	request.Header.Set("User-Agent", "tf-inventory")
	keys, err := c.session.Config.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(form))
	if err := signer.NewSigner().SignHTTP(ctx, keys, request, hex.EncodeToString(sum[:]), "ec2", c.region, time.Now()); err != nil {
		return nil, err
	}
	return c.session.Config.HTTPClient.Do(request)
}

func (c *client) explain(err error) error {
	advice := c.session.Advice()
	advice.NotSignedIn += " EC2 says the same of a region that the account has not enabled."
	advice.Denied = `Grant ec2:DescribeInstances on "*", or ask as someone else with --live-config.`
	advice.Other = "Check this machine's clock, and endpoints.ec2 in --live-config or AWS_ENDPOINT_URL_EC2."
	return diag.At("EC2 in "+c.region, advice.Explain("list the instances", err))
}
