package s3

import (
	"context"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

const (
	lockSuffix = ".tflock"
	// A state can be read without its lock and its digest, so a look at them is brief.
	lookAttempts = 2
)

// lookForLock starts to look for the lock on a state. A stack may lock in both ways.
func (s *store) lookForLock(ctx context.Context, key string) func() (*backend.Lock, error) {
	inFile := backend.Meanwhile(ctx, func(ctx context.Context) (*backend.Lock, error) { return s.fileLock(ctx, key) })
	inTable := backend.Meanwhile(ctx, func(ctx context.Context) (*backend.Lock, error) { return s.tableLock(ctx, key) })
	return func() (*backend.Lock, error) {
		if lock, err := inFile(); lock != nil || err != nil {
			return lock, err
		}
		return inTable()
	}
}

func (s *store) fileLock(ctx context.Context, key string) (*backend.Lock, error) {
	if !s.lockFile {
		return nil, nil
	}
	object, err := s.get(ctx, key+lockSuffix, briefly)
	if err != nil {
		return nil, s.lockFailure(err)
	}
	record := object.Body
	defer record.Close()
	return backend.ParseLock(record), nil
}

// lockFailure is nil if the answer is that there is no lock, or no right to see it.
func (s *store) lockFailure(err error) error {
	a, answered := answerIn(err)
	switch {
	case err == nil:
		return nil
	case !answered:
		return s.unanswered(err)
	case a.isWebPage():
		return otherAnswer(a)
	case a.status == http.StatusNotFound, a.status == http.StatusForbidden,
		a.code == "AccessDeniedException", a.code == "ResourceNotFoundException":
		return nil
	}
	return otherAnswer(a)
}

func briefly(o *awss3.Options) { o.RetryMaxAttempts = lookAttempts }

func (s *store) tableLock(ctx context.Context, key string) (*backend.Lock, error) {
	record, held, err := s.tableItem(ctx, key, "Info")
	if !held {
		return nil, s.lockFailure(err)
	}
	return backend.ParseLock(strings.NewReader(record)), nil
}

// tableItem returns an attribute of the item that the DynamoDB table has for a key.
func (s *store) tableItem(ctx context.Context, key, attribute string) (text string, found bool, err error) {
	if s.lockTable == "" {
		return "", false, nil
	}
	answer, err := s.session.dynamoDB.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: &s.lockTable,
		Key:       map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: s.bucket + "/" + key}},
		// A policy may allow no other attributes than those that Terraform asks for.
		ProjectionExpression: aws.String("LockID, " + attribute),
		ConsistentRead:       aws.Bool(true),
	}, func(o *dynamodb.Options) { o.RetryMaxAttempts = lookAttempts })
	if err != nil || len(answer.Item) == 0 {
		return "", false, err
	}
	if member, isText := answer.Item[attribute].(*types.AttributeValueMemberS); isText {
		return member.Value, true, nil
	}
	return "", true, nil
}
