package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/binary"
)

// errNoRender is the error for a version of Terragrunt that is too old.
var errNoRender = diag.New("this version of Terragrunt is too old to render the unit's configuration").
	Try("Upgrade Terragrunt, or run `terragrunt init` in the unit's folder.")

// noDownloads names a download folder that cannot be made.
const noDownloads = "no-downloads"

// render returns the configuration of the unit in dir, an absolute path.
func render(ctx context.Context, program, dir string) (*Config, error) {
	r := renderer{program: program, dir: dir}
	from := sources{files: map[string]source{}}
	from.add(dir, cmp.Or(chosenConfig(dir), "terragrunt.hcl"))
	var rendered rendering
	log, err := r.render(ctx, &rendered, "--with-metadata")
	// It may have stumbled over an output that it was not let to fetch, and may again in another file.
	for err != nil && ctx.Err() == nil {
		from.add(dir, filesAtFault(log)...)
		withFallbacks := from.withFallbacks()
		if len(withFallbacks) == len(r.edited) {
			break
		}
		r.edited = withFallbacks
		log, err = r.render(ctx, &rendered, "--with-metadata")
	}
	if err != nil {
		return nil, err
	}
	from.wholeInputsLost = len(r.edited) > 0
	from.add(dir, rendered.files()...)
	config := rendered.config(dir, from)

	// The token is the one thing that render leaves out when asked for metadata.
	if config.Role.ARN != "" && config.Role.Token == "" && from.have("iam_web_identity_token") {
		var plain struct {
			Token string `json:"iam_web_identity_token"`
		}
		_, err = r.render(ctx, &plain)
		config.Role.Token = plain.Token
	}
	return config, err
}

// unrendered returns what can be told of the unit in dir without Terragrunt.
func unrendered(dir string) *Config { return rendering{}.config(dir, sources{}) }

// A renderer runs render for one unit.
type renderer struct {
	program, dir string
	edited       map[string][]byte // by path; with any, the unit is rendered from a mirror that has these
}

// render decodes what the command prints into v, and returns its log.
func (r renderer) render(ctx context.Context, v any, flags ...string) (log string, err error) {
	var mirror binary.Mirror
	if len(r.edited) > 0 {
		var remove func()
		mirror, remove, err = makeMirror(r.dir, r.edited)
		defer remove()
	}
	if err != nil {
		return "", diag.New("cannot prepare a temporary folder for render: %v", err).Try("Check TMPDIR and its free space.")
	}
	dir := mirror.Path(r.dir)
	env := environment(ctx, r.program, r.dir)
	env["PWD"] = dir
	if file := chosenConfig(r.dir); file != "" {
		configFile.set(env, mirror.Path(file))
	}
	// Each way of fetching a dependency's outputs starts by making the download folder.
	// Below a file there can be none, and render then goes on with the mocks.
	nowhere := filepath.Join(r.program, noDownloads)
	downloadDir.set(env, nowhere)
	var environ []string
	for name, text := range env {
		environ = append(environ, name+"="+text)
	}
	stdout, stderr, err := run(ctx, r.program, dir, environ, append([]string{"render", "--json"}, flags...)...)
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	log = string(stderr)
	document := withPath(lastObject(stdout), nowhere, unrendered(r.dir).DownloadDir) // as get_working_dir() gives it
	if mirror != "" {
		log = strings.ReplaceAll(log, string(mirror), "")
		document = withPath(document, string(mirror), filepath.VolumeName(r.dir))
	}
	if err != nil {
		return log, failure(log, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	if decoder.Decode(v) != nil {
		return log, diag.New("cannot use what `terragrunt render --json` printed: it is not a unit's configuration").
			Try("Run it in the unit's folder to see why, and check that --binary is the real program.")
	}
	return log, nil
}

// lastObject returns the JSON that ends stdout. Before it, even on its line, is whatever run_cmd printed.
func lastObject(stdout []byte) []byte {
	line := bytes.TrimSpace(stdout)
	line = line[bytes.LastIndexByte(line, '\n')+1:]
	for {
		start := bytes.Index(line, []byte(`{"`))
		if start < 0 {
			return nil
		}
		if json.Valid(line[start:]) {
			return line[start:]
		}
		line = line[start+1:]
	}
}

// withPath replaces one path by another in the texts of a JSON document.
func withPath(document []byte, old, path string) []byte {
	escaped := func(text string) []byte {
		quoted, _ := json.Marshal(text) // text always can be
		return quoted[1 : len(quoted)-1]
	}
	return bytes.ReplaceAll(document, escaped(old), escaped(path))
}

// A complaint is one of HCL's errors in Terragrunt's log.
type complaint struct{ summary, file, line string }

// complaints takes them from the report on each, and from the list that ends the log, where an included file's are.
func complaints(log string) []complaint {
	var all []complaint
	reported := regexp.MustCompile(`Error: (.+)\n+.*?  on (.+) line (\d+)`)
	for _, match := range reported.FindAllStringSubmatch(log, -1) {
		all = append(all, complaint{summary: match[1], file: match[2], line: match[3]})
	}
	listed := regexp.MustCompile(`(?m)^(?:\* )?(.+?):(\d+),[\d,-]+: ([^;\n]+);`)
	for _, match := range listed.FindAllStringSubmatch(log, -1) {
		all = append(all, complaint{summary: match[3], file: match[1], line: match[2]})
	}
	return all
}

func filesAtFault(log string) []string {
	var files []string
	for _, c := range complaints(log) {
		files = append(files, c.file)
	}
	return files
}

// failure takes from the log only what cannot be a secret. The rest quotes the
// configuration, its values, and what its commands printed.
func failure(log string, err error) error {
	const lookCloser = "Run `terragrunt render --json` in the unit's folder for the details."
	cannot := func(why string) diag.Problem {
		return diag.New("Terragrunt cannot render the unit's configuration: %s", diag.Clip(why, 300))
	}
	last := func(pattern string) string {
		matches := regexp.MustCompile(pattern).FindAllStringSubmatch(log, -1)
		if matches == nil {
			return ""
		}
		return matches[len(matches)-1][1]
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	unset := last(`Required environment variable (\w+) - not found`)
	all := complaints(log)
	switch {
	case !exited:
		return cannot(err.Error()).Try("Check that --binary is the real program.")
	case unset != "":
		return cannot("it needs the variable " + unset).Try("Set it, as for `terragrunt plan`.")
	case len(all) == 0 && last(`(no command named "render"|`+noDownloads+`)`) != "": // it took render for Terraform's
		return errNoRender
	case len(all) > 0:
		// One about a missing output is not what ended the run, unless it is alone.
		i := max(0, slices.IndexFunc(all, func(c complaint) bool { return !c.aboutMissingValue() }))
		why := all[i].summary + " at " + all[i].file + ":" + all[i].line
		if function := last(`Call to function "(\w+)" failed`); function != "" {
			why += ", in " + function
		}
		return cannot(why).Try(lookCloser)
	case setting(authProvider) != "" && strings.Contains(log, "Failed to execute"):
		return cannot("a command failed, perhaps that of " + authProvider[0]).Try(lookCloser)
	}
	return cannot(err.Error()).Try(lookCloser)
}

func (c complaint) aboutMissingValue() bool {
	return c.summary == "Unsupported attribute" || c.summary == "Unsuitable value type"
}

// inUnit resolves a path that the unit's configuration or Terragrunt's variables give.
func inUnit(dir, path string) string { return filepath.Clean(paths.Resolve(dir, path)) }
