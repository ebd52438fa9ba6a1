package s3

import (
	"context"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A store is the states of one stack in a bucket.
type store struct {
	session  *session
	accounts accounts

	bucket, key     string
	workspacePrefix string
	pathStyle       bool
	customerKey     customerKey

	lockFile  bool
	lockTable string
}

func newStore(a *backend.Arguments, shared *sessions) (backend.Store, error) {
	p := &parser{Arguments: a}
	s := p.store()
	wanted := p.settings()
	if err := p.problems.Err(); err != nil {
		return nil, err
	}
	var err error
	s.session, err = shared.open(wanted)
	if missing := s.missing(); len(missing) > 0 {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (p *parser) store() *store {
	s := &store{
		accounts:        p.accounts(),
		bucket:          p.Text("bucket"),
		key:             p.objectPath("key"),
		workspacePrefix: defaultWorkspacePrefix,
		pathStyle:       p.Bool("use_path_style", p.Bool("force_path_style", false)),
		customerKey:     p.customerKey(),
		lockTable:       p.Text("dynamodb_table"),
	}
	if p.Has("workspace_key_prefix") { // "" is a prefix too
		s.workspacePrefix = p.objectPath("workspace_key_prefix")
	}
	// A URL, or a few arguments, may not say how the stack locks. A lock file speaks for itself.
	s.lockFile = p.Bool("use_lockfile", s.lockTable == "")
	return s
}

// objectPath refuses what Terraform does, since no state can be there.
func (p *parser) objectPath(name string) string {
	path := p.Text(name)
	if path != "" && strings.Contains("/"+path+"/", "//") {
		p.problems.Add(diag.New("the %s %s starts or ends with a slash, or has two in a row", name, diag.Quote(path)).
			Try("Write it as the stack's backend block does. A key names one state, like app/terraform.tfstate."))
	}
	return path
}

func (s *store) missing() backend.Incomplete {
	var missing backend.Incomplete
	if s.bucket == "" {
		missing = append(missing, "bucket")
	}
	if s.key == "" {
		missing = append(missing, "key")
	}
	if s.session != nil && s.session.config.Region == "" && s.session.endpoint == "" {
		missing = append(missing, "region (or AWS_REGION)")
	}
	return missing
}

func (s *store) Location(workspace string) string {
	location := "s3://" + s.bucket + "/" + s.stateKey(workspace)
	if s.session.endpoint != "" {
		location += " at " + s.session.endpoint
	}
	return location
}

func (s *store) Stat(ctx context.Context, workspace string) (backend.Status, error) {
	identity, err := s.signIn(ctx)
	if err != nil {
		return backend.Status{}, err
	}
	key := s.stateKey(workspace)
	lock := s.lookForLock(ctx, key)
	version, err := s.version(ctx, key)
	status := backend.Status{Version: version, Identity: identity}
	status.Lock, status.LockErr = lock()
	if err != nil {
		return status, s.readFailure(key, err)
	}
	return status, nil
}

func (s *store) Get(ctx context.Context, workspace string, _ state.Need) (io.ReadCloser, backend.Status, error) {
	identity, err := s.signIn(ctx)
	if err != nil {
		return nil, backend.Status{}, err
	}
	key := s.stateKey(workspace)
	lock := s.lookForLock(ctx, key)
	verified := s.lookForDigest(ctx, key)
	object, err := s.get(ctx, key)
	status := backend.Status{Identity: identity}
	status.Lock, status.LockErr = lock()
	if err != nil {
		return nil, status, s.readFailure(key, err)
	}
	status.Version = aws.ToString(object.ETag)
	return verified(object), status, nil
}

func (s *store) signIn(ctx context.Context) (identity string, err error) {
	identity, err = s.session.signIn(ctx)
	if err != nil {
		return "", err
	}
	return identity, s.accounts.check(ctx, s.session)
}

// version returns an object's ETag.
func (s *store) version(ctx context.Context, key string) (string, error) {
	head, err := s.head(ctx, key)
	if err == nil {
		return aws.ToString(head.ETag), nil
	}
	if _, answered := answerIn(err); !answered {
		return "", err
	}
	// The answer to a HEAD has no body, and only the body tells one 403 or 404 from another.
	object, err := s.get(ctx, key)
	if err != nil {
		return "", err
	}
	_ = object.Body.Close()
	return aws.ToString(object.ETag), nil
}

func (s *store) head(ctx context.Context, key string) (*awss3.HeadObjectOutput, error) {
	return s.session.s3.HeadObject(ctx, &awss3.HeadObjectInput{
		Bucket:               &s.bucket,
		Key:                  &key,
		SSECustomerAlgorithm: s.customerKey.algorithm,
		SSECustomerKey:       s.customerKey.key,
		SSECustomerKeyMD5:    s.customerKey.md5,
	}, s.addressing)
}

func (s *store) get(ctx context.Context, key string, more ...func(*awss3.Options)) (*awss3.GetObjectOutput, error) {
	return s.session.s3.GetObject(ctx, &awss3.GetObjectInput{
		Bucket:               &s.bucket,
		Key:                  &key,
		SSECustomerAlgorithm: s.customerKey.algorithm,
		SSECustomerKey:       s.customerKey.key,
		SSECustomerKeyMD5:    s.customerKey.md5,
	}, append(more, s.addressing)...)
}

func (s *store) addressing(o *awss3.Options) { o.UsePathStyle = s.pathStyle }
