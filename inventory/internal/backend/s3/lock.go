package s3

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfinventory/tf-inventory/inventory/internal/backend"
)

const (
	lockSuffix   = ".tflock"
	maxLockBytes = 64 << 10

	// A state can be read without its lock and its digest, so a look at them is brief.
	lookTimeout  = 5 * time.Second
	lookAttempts = 2
)

// meanwhile starts a look, and returns a function that waits for what it finds.
func meanwhile[T any](ctx context.Context, look func(context.Context) T) func() T {
	found := make(chan T, 1)
	go func() {
		ctx, cancel := context.WithTimeout(ctx, patience(ctx))
		defer cancel()
		found <- look(ctx)
	}()
	return sync.OnceValue(func() T { return <-found })
}

// patience leaves at least half of the time to the state itself.
func patience(ctx context.Context) time.Duration {
	if deadline, limited := ctx.Deadline(); limited {
		return min(lookTimeout, time.Until(deadline)/2)
	}
	return lookTimeout
}

// lookForLock starts to look for the lock on a state. A stack may lock in both ways.
func (s *store) lookForLock(ctx context.Context, key string) func() *backend.Lock {
	inFile := meanwhile(ctx, func(ctx context.Context) *backend.Lock { return s.fileLock(ctx, key) })
	inTable := meanwhile(ctx, func(ctx context.Context) *backend.Lock { return s.tableLock(ctx, key) })
	return func() *backend.Lock {
		if lock := inFile(); lock != nil {
			return lock
		}
		return inTable()
	}
}

func (s *store) fileLock(ctx context.Context, key string) *backend.Lock {
	if !s.lockFile {
		return nil
	}
	object, err := s.get(ctx, key+lockSuffix, briefly)
	if err != nil {
		return nil
	}
	record := object.Body
	defer record.Close()
	return parseLock(record)
}

func briefly(o *awss3.Options) { o.RetryMaxAttempts = lookAttempts }

func (s *store) tableLock(ctx context.Context, key string) *backend.Lock {
	record, held := s.tableItem(ctx, key, "Info")
	if !held {
		return nil
	}
	return parseLock(strings.NewReader(record))
}

// parseLock keeps what it can of a record. Terraform is locked out by one that it cannot read, too.
func parseLock(record io.Reader) *backend.Lock {
	lock := new(backend.Lock)
	_ = json.NewDecoder(io.LimitReader(record, maxLockBytes)).Decode(lock)
	return lock
}

// tableItem returns an attribute of the item that the DynamoDB table has for a key, if that can be seen.
func (s *store) tableItem(ctx context.Context, key, attribute string) (text string, found bool) {
	if s.lockTable == "" {
		return "", false
	}
	answer, err := s.session.dynamoDB.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: &s.lockTable,
		Key:       map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: s.bucket + "/" + key}},
		// A policy may allow no other attributes than those that Terraform asks for.
		ProjectionExpression: aws.String("LockID, " + attribute),
		ConsistentRead:       aws.Bool(true),
	}, func(o *dynamodb.Options) { o.RetryMaxAttempts = lookAttempts })
	if err != nil || len(answer.Item) == 0 {
		return "", false
	}
	if member, isText := answer.Item[attribute].(*types.AttributeValueMemberS); isText {
		return member.Value, true
	}
	return "", true
}
