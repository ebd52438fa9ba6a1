package s3

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A lockTable is the table in DynamoDB that has the locks and the digests of a bucket's states.
type lockTable struct {
	session      *amazon.Session
	client       *dynamodb.Client
	name, bucket string
}

func newTable(a *cloud.Arguments, b bucket, name string) lockTable {
	older := a.Text("dynamodb_endpoint", "AWS_ENDPOINT_URL_DYNAMODB", "AWS_DYNAMODB_ENDPOINT")
	client := dynamodb.NewFromConfig(b.session.Config, func(o *dynamodb.Options) {
		o.Region = cmp.Or(o.Region, amazon.AnyRegion)
		o.BaseEndpoint = cmp.Or(amazon.Optional(amazon.Endpoint(a, "dynamodb", older)), o.BaseEndpoint)
		amazon.Unvaried(o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
	})
	return lockTable{session: b.session, client: client, name: name, bucket: b.name}
}

func (t lockTable) lock(ctx context.Context, key string) (*backend.Lock, error) {
	record, held, err := t.item(ctx, key, "Info")
	if rest.CauseOf(err) == rest.Missing { // an item that is missing is no error
		return nil, diag.New("there is no table %s in DynamoDB", diag.Quote(t.name)).Try("Check dynamodb_table and the region.")
	}
	if !held {
		return nil, err
	}
	return backend.ParseLock(strings.NewReader(record)), nil
}

// item returns an attribute of the item for a key.
func (t lockTable) item(ctx context.Context, key, attribute string) (text string, found bool, err error) {
	answer, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: &t.name,
		Key:       map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: t.bucket + "/" + key}},
		// A policy may allow no other attributes than those that Terraform asks for.
		ProjectionExpression: aws.String("LockID, " + attribute),
		ConsistentRead:       aws.Bool(true),
	})
	if err != nil {
		return "", false, t.session.Failure(err)
	}
	if member, isText := answer.Item[attribute].(*types.AttributeValueMemberS); isText {
		text = member.Value
	}
	return text, len(answer.Item) > 0, nil
}
