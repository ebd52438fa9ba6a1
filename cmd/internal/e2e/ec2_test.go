//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// motoAccount is the account of any keys that moto did not issue.
const motoAccount = "123456789012"

// An ec2Server is one region of moto. Nothing may connect to the addresses that it hands out: they are real.
type ec2Server struct {
	*awsServer
	image string
}

func startEC2(t *testing.T) *ec2Server {
	t.Helper()
	need(t, "moto_server")
	address := startServer(t, "MOTO_EC2_LOAD_DEFAULT_AMIS=false", "moto_server", "-H", "127.0.0.1", "-p", "{port}")
	s := &awsServer{t: t, url: "http://" + address, region: awsRegion, client: http.DefaultClient}
	s.createBucket()
	return (&ec2Server{awsServer: s}).in(t, awsRegion)
}

// in returns a region, for use in a test.
func (s *ec2Server) in(t *testing.T, region string) *ec2Server {
	t.Helper()
	other := &ec2Server{awsServer: &awsServer{t: t, url: s.url, region: region, client: s.client}}
	other.image = textsIn(other.call("ec2", "RegisterImage", "Name=image"), "imageId")[0]
	return other
}

// call takes arguments of the form NAME=VALUE.
func (s *ec2Server) call(service, action string, arguments ...string) string {
	s.t.Helper()
	versions := map[string]string{"ec2": "2016-11-15", "autoscaling": "2011-01-01", "iam": "2010-05-08"}
	form := url.Values{"Action": {action}, "Version": {versions[service]}}
	for _, argument := range arguments {
		name, text, _ := strings.Cut(argument, "=")
		form.Set(name, text)
	}
	answer, err := s.send(service, http.MethodPost, "/", form.Encode(), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
	must(s.t, err)
	return answer
}

// textsIn returns the text of each XML element with a name.
func textsIn(document, name string) (texts []string) {
	for _, rest := range strings.Split(document, "<"+name+">")[1:] {
		text, _, _ := strings.Cut(rest, "<")
		texts = append(texts, text)
	}
	return texts
}

type ec2Instance struct {
	ID      string `xml:"instanceId"`
	Public  string `xml:"ipAddress"`
	Private string `xml:"privateIpAddress"`
	Name    string `xml:"dnsName"`
	Zone    string `xml:"placement>availabilityZone"`
}

func (s *ec2Server) launch(count int, arguments ...string) []ec2Instance {
	s.t.Helper()
	var answer struct {
		Instances []ec2Instance `xml:"instancesSet>item"`
	}
	arguments = append(arguments, "ImageId="+s.image, "InstanceType=t3.micro", fmt.Sprint("MinCount=", count), fmt.Sprint("MaxCount=", count))
	must(s.t, xml.Unmarshal([]byte(s.call("ec2", "RunInstances", arguments...)), &answer))
	return answer.Instances
}

// running returns the running instances that pass a filter, by id.
func (s *ec2Server) running(filter, value string) []ec2Instance {
	s.t.Helper()
	var answer struct {
		Instances []ec2Instance `xml:"reservationSet>item>instancesSet>item"`
	}
	must(s.t, xml.Unmarshal([]byte(s.call("ec2", "DescribeInstances", "Filter.1.Name="+filter, "Filter.1.Value.1="+value,
		"Filter.2.Name=instance-state-name", "Filter.2.Value.1=running")), &answer))
	slices.SortFunc(answer.Instances, func(a, b ec2Instance) int { return strings.Compare(a.ID, b.ID) })
	return answer.Instances
}

func (s *ec2Server) do(action string, i ec2Instance) {
	s.call("ec2", action+"Instances", "InstanceId.1="+i.ID)
}

// restart returns the instance with its new public address.
func (s *ec2Server) restart(i ec2Instance) ec2Instance {
	for {
		s.do("Stop", i)
		s.do("Start", i)
		if now := s.running("instance-id", i.ID)[0]; now.Public != i.Public { // moto draws them at random
			return now
		}
	}
}

func (s *ec2Server) createGroup(name string, size int) []ec2Instance {
	s.call("autoscaling", "CreateLaunchConfiguration", "LaunchConfigurationName="+name, "ImageId="+s.image, "InstanceType=t3.micro")
	s.call("autoscaling", "CreateAutoScalingGroup", "AutoScalingGroupName="+name, "LaunchConfigurationName="+name,
		"MinSize=0", "MaxSize=9", "DesiredCapacity=0", "AvailabilityZones.member.1="+s.region+"a",
		"Tags.member.1.Key=Role", "Tags.member.1.Value=work", "Tags.member.1.PropagateAtLaunch=true",
		"Tags.member.2.Key=Name", "Tags.member.2.Value=worker", "Tags.member.2.PropagateAtLaunch=true")
	return s.scale(name, size)
}

// scale returns the members afterwards.
func (s *ec2Server) scale(name string, size int) []ec2Instance {
	s.call("autoscaling", "SetDesiredCapacity", "AutoScalingGroupName="+name, fmt.Sprint("DesiredCapacity=", size))
	return s.running("tag:aws:autoscaling:groupName", name)
}

// An ec2Front stands before moto, and does what only the real EC2 does: it refuses over 200 values in a filter,
// and gives short pages. It can also stand in for some answers.
type ec2Front struct {
	url string

	mu       sync.Mutex
	requests []url.Values
	answers  []http.HandlerFunc // for the next requests; a nil one passes its request on
}

func (s *ec2Server) front(pageLength int) *ec2Front {
	target, err := url.Parse(s.url)
	must(s.t, err)
	proxy, f := httputil.NewSingleHostReverseProxy(target), new(ec2Front)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		form, _ := url.ParseQuery(string(body))
		if answer := f.note(form); answer != nil {
			answer(w, r)
			return
		}
		if form.Has("Filter.1.Value.201") {
			ec2Refusal(http.StatusBadRequest, "FilterLimitExceeded")(w, r)
			return
		}
		body = bytes.Replace(body, []byte("MaxResults=1000"), fmt.Append(nil, "MaxResults=", pageLength), 1)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		proxy.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *ec2Front) note(form url.Values) (answer http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, form)
	if len(f.answers) > 0 {
		answer, f.answers = f.answers[0], f.answers[1:]
	}
	return answer
}

// next sets the next answers, and returns the requests so far.
func (f *ec2Front) next(answers ...http.HandlerFunc) (requests []url.Values) {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests, f.requests, f.answers = f.requests, nil, answers
	return requests
}

func ec2Refusal(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Response><Errors><Error><Code>%s</Code></Error></Errors></Response>", code)
	}
}

// A tfState is a state in the making.
type tfState struct {
	Version   int            `json:"version"`
	Lineage   string         `json:"lineage"`
	Outputs   map[string]any `json:"outputs"`
	Resources []any          `json:"resources"`
}

type attrs = map[string]any

func newState() *tfState { return &tfState{Version: 4, Lineage: "live", Outputs: map[string]any{}} }

// add adds a resource, with count if it has several instances.
func (st *tfState) add(address string, instances ...attrs) *tfState {
	rest, isData := strings.CutPrefix(address, "data.")
	resourceType, name, _ := strings.Cut(rest, ".")
	var objects []any
	for i, attributes := range instances {
		object := attrs{"attributes": attributes}
		if len(instances) > 1 {
			object["index_key"] = i
		}
		objects = append(objects, object)
	}
	mode := map[bool]string{false: "managed", true: "data"}[isData]
	st.Resources = append(st.Resources, attrs{"mode": mode, "type": resourceType, "name": name, "instances": objects})
	return st
}

func (st *tfState) output(name string, v any) *tfState {
	st.Outputs[name] = attrs{"value": v, "type": "dynamic"}
	return st
}

func (st *tfState) String() string {
	text, _ := json.Marshal(st)
	return string(text)
}

// attrs are what the provider records of an instance.
func (i ec2Instance) attrs() attrs {
	return attrs{
		"id": i.ID, "arn": "arn:aws:ec2:" + i.Zone[:len(i.Zone)-1] + ":" + motoAccount + ":instance/" + i.ID, "instance_state": "running",
		"public_ip": i.Public, "private_ip": i.Private, "public_dns": i.Name, "availability_zone": i.Zone,
	}
}

func groupAttrs(name string, size int) attrs {
	arn := "arn:aws:autoscaling:" + awsRegion + ":" + motoAccount + ":autoScalingGroup:1:autoScalingGroupName/" + name
	return attrs{"id": name, "name": name, "arn": arn, "desired_capacity": size, "max_size": 9}
}

// listingAttrs are those of a data "aws_instances".
func listingAttrs(group string, members []ec2Instance) attrs {
	var ids, public, private []string
	for _, m := range members {
		ids, public, private = append(ids, m.ID), append(public, m.Public), append(private, m.Private)
	}
	return attrs{"id": awsRegion, "ids": ids, "public_ips": public, "private_ips": private, "instance_tags": attrs{"aws:autoscaling:groupName": group}}
}
