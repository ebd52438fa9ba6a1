package ec2

import (
	"cmp"
	"context"
	"maps"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
)

// regionName is strict, since a state's region becomes part of a host name.
var regionName = lazy.Regexp(`^[a-z]+(-[a-z]+)+-\d+$`)

// open returns the client of a region or, for "", of the user's own. It makes no request.
func (c *Cloud) open(arguments map[string]any, region string) (*client, error) {
	values := map[string]any{}
	maps.Copy(values, arguments)
	if region != "" {
		values["region"] = region // also for STS: each partition has its own
	}
	a := cloud.NewArguments(values, ".")
	session, err := c.sessions.Open(a)
	if err != nil {
		return nil, err
	}
	region = session.Config.Region
	switch {
	case region == "":
		return nil, diag.New("the state does not say in which region its machines are").
			Try("Name it: --live-config region=NAME")
	case !regionName().MatchString(region):
		return nil, diag.New("%s is not the name of an AWS region", diag.Quote(region)).
			Try("Check the ARNs in the state, and the region in --live-config or AWS_REGION.")
	}
	endpoint := amazon.Endpoint(a, "ec2", configuredEndpoint(session.Config))
	if err := a.Err(); err != nil {
		return nil, err
	}
	if endpoint == "" {
		endpoint, err = regionalEndpoint(session.Config)
	}
	return &client{session: session, region: region, endpoint: endpoint}, err
}

// configuredEndpoint returns what the variables or the profile say, in the order that the SDK's clients take them.
func configuredEndpoint(cfg aws.Config) string {
	const serviceID = "EC2"
	var variable, profile string
	ctx := context.Background()
	for _, source := range cfg.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			variable, _, _ = source.GetServiceBaseEndpoint(ctx, serviceID)
		case config.SharedConfig:
			profile, _, _ = source.GetServiceBaseEndpoint(ctx, serviceID)
		}
	}
	if ignore, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, cfg.ConfigSources); ignore {
		return ""
	}
	return cmp.Or(variable, os.Getenv("AWS_ENDPOINT_URL"), profile, aws.ToString(cfg.BaseEndpoint))
}

// regionalEndpoint takes the SDK's rules for STS, whose hosts are named as EC2's are in every partition.
func regionalEndpoint(cfg aws.Config) (string, error) {
	variant := sts.NewFromConfig(cfg).Options().EndpointOptions
	endpoint, err := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(context.Background(), sts.EndpointParameters{
		Region:       &cfg.Region,
		UseFIPS:      new(variant.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(variant.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return "", diag.New("cannot tell EC2's endpoint in %s: %v", cfg.Region, err).Try("Give it as endpoints.ec2 in --live-config.")
	}
	return "https://ec2" + strings.TrimPrefix(endpoint.URI.Host, "sts"), nil
}
