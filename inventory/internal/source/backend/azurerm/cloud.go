package azurerm

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

const publicCloud = "public"

// A cloud is where Azure's services are.
type cloud struct {
	login           string
	resourceManager string
	storageSuffix   string
}

// A cloudChoice is a cloud that is known by name, or the host that describes one.
type cloudChoice struct {
	name  string
	known cloud // zero if name is a host
}

func cloudChoiceOf(a *backend.Arguments) (cloudChoice, error) {
	if host := a.Text("metadata_host", "ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"); host != "" {
		host = strings.TrimSuffix(host, "/")
		if u, err := url.Parse("https://" + host); err != nil || u.Host != host {
			return cloudChoice{}, diag.New("metadata_host is not the name of a host").
				Try("Give it without https:// or a path, as in management.azure.com.")
		}
		return cloudChoice{name: host}, nil
	}

	name := strings.ToLower(cmp.Or(setting(a, "environment"), publicCloud))
	switch name {
	case publicCloud, "global", "canary":
		return cloudChoice{publicCloud, cloud{
			"https://login.microsoftonline.com", "https://management.azure.com", "core.windows.net",
		}}, nil
	case "usgovernment", "usgovernmentl4", "usgovernmentl5", "dod":
		return cloudChoice{"usgovernment", cloud{
			"https://login.microsoftonline.us", "https://management.usgovcloudapi.net", "core.usgovcloudapi.net",
		}}, nil
	case "china":
		return cloudChoice{"china", cloud{
			"https://login.chinacloudapi.cn", "https://management.chinacloudapi.cn", "core.chinacloudapi.cn",
		}}, nil
	}
	return cloudChoice{}, diag.New("there is no Azure environment %s", diag.Quote(name)).
		Try("%s For any other cloud, set metadata_host.", diag.Choose(name, []string{publicCloud, "usgovernment", "china"}))
}

func (s *session) findCloud(ctx context.Context, choice cloudChoice) (cloud, error) {
	if choice.known != (cloud{}) {
		return choice.known, nil
	}
	return s.clouds.Get(ctx, choice.name, func(ctx context.Context) (cloud, error) {
		return s.describeCloud(ctx, choice.name)
	})
}

func (s *session) describeCloud(ctx context.Context, host string) (cloud, error) {
	var answer struct {
		Authentication  struct{ LoginEndpoint string }
		ResourceManager string
		Suffixes        struct{ Storage string }
	}
	address := &url.URL{Scheme: "https", Host: host, Path: "/metadata/endpoints", RawQuery: "api-version=2022-09-01"}
	err := rest.Request{URL: address}.Decode(ctx, s.client(), &answer)
	if _, refused := errors.AsType[rest.Refusal](err); err != nil && !refused {
		return cloud{}, diag.At("metadata_host", err)
	}
	if answer.Suffixes.Storage == "" {
		return cloud{}, diag.New("the metadata_host %s does not describe an Azure cloud", host).
			Try("Set it to the host of the cloud's Resource Manager, as in management.azure.com.")
	}
	return cloud{
		login:           answer.Authentication.LoginEndpoint,
		resourceManager: strings.TrimSuffix(answer.ResourceManager, "/"),
		storageSuffix:   answer.Suffixes.Storage,
	}, nil
}
