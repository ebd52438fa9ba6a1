package terragrunt

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// A variable is one of Terragrunt's, in each of its spellings. The first that is set counts.
type variable []string

var (
	configFile   = variable{"TG_CONFIG", "TERRAGRUNT_CONFIG"}
	downloadDir  = variable{"TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD"}
	tfPath       = variable{"TG_TF_PATH", "TERRAGRUNT_TFPATH"}
	authProvider = variable{"TG_AUTH_PROVIDER_CMD", "TERRAGRUNT_AUTH_PROVIDER_CMD"}
	roleARN      = variable{"TG_IAM_ASSUME_ROLE", "TERRAGRUNT_IAM_ROLE"}
	roleSession  = variable{"TG_IAM_ASSUME_ROLE_SESSION_NAME", "TERRAGRUNT_IAM_ASSUME_ROLE_SESSION_NAME"}
	roleSeconds  = variable{"TG_IAM_ASSUME_ROLE_DURATION", "TERRAGRUNT_IAM_ASSUME_ROLE_DURATION"}
	roleToken    = variable{
		"TG_IAM_ASSUME_ROLE_WEB_IDENTITY_TOKEN",
		"TERRAGRUNT_IAM_ASSUME_ROLE_WEB_IDENTITY_TOKEN", "TERRAGRUNT_IAM_WEB_IDENTITY_TOKEN",
	}
)

func setting(v variable) string {
	for _, name := range v {
		if text := os.Getenv(name); text != "" {
			return text
		}
	}
	return ""
}

// These name variables without their TG_ or TERRAGRUNT_.
var (
	// kept say what the configuration means, who reads, or where this very unit's files are.
	kept = []string{
		"DOWNLOAD", "DOWNLOAD_DIR", "TF_PATH", "TFPATH", "SOURCE_MAP", "FEATURE", "EXPERIMENT", "EXPERIMENT_MODE",
		"EXPERIMENTAL_ENGINE", "NO_ENGINE", "ENGINE_CACHE_PATH", "ENGINE_SKIP_CHECK", "AUTH_PROVIDER_CMD",
		"IAM_ROLE", "IAM_ASSUME_ROLE", "IAM_ASSUME_ROLE_SESSION_NAME", "IAM_ASSUME_ROLE_DURATION",
		"IAM_ASSUME_ROLE_WEB_IDENTITY_TOKEN", "IAM_WEB_IDENTITY_TOKEN",
	}
	// dropped are known to choose other units, change the output or write files. Many are in no help.
	dropped = []string{
		"WORKING_DIR", "CONFIG", "SOURCE", "SOURCE_UPDATE", "ALL", "GRAPH", "GRAPH_ROOT",
		"LOG_LEVEL", "LOG_FORMAT", "LOG_CUSTOM_FORMAT", "LOG_DISABLE", "DISABLE_LOG_FORMATTING", "JSON_LOG",
		"TF_JSON_LOG", "TF_LOGS_TO_JSON", "TF_FORWARD_STDOUT", "FORWARD_TF_STDOUT", "INCLUDE_MODULE_PREFIX",
		"TELEMETRY_TRACE_EXPORTER", "TELEMETRY_METRIC_EXPORTER", "TELEMETRY_LOGS_EXPORTER",
		"TELEMERTY_TRACE_EXPORTER", "TELEMERTY_METRIC_EXPORTER", // Terragrunt's own slip
		"DEBUG", "INPUTS_DEBUG", "JSON_OUT", "WITH_METADATA", "JSON_DISABLE_DEPENDENT_MODULES",
		"RENDER_JSON_OUT", "RENDER_JSON_WITH_METADATA", "RENDER_JSON_DISABLE_DEPENDENT_MODULES",
		"NON_INTERACTIVE", "NO_COLOR", "AUTO_INIT", "NO_AUTO_INIT", "PROVIDER_CACHE", "STRICT_MODE", "STRICT_CONTROL",
		"FAIL_ON_STATE_BUCKET_CREATION", "FETCH_DEPENDENCY_OUTPUT_FROM_STATE",
	}
)

// environment returns this process's variables, made fit for reading the unit in dir and no other.
//
// Of Terragrunt's own variables, only the kept ones pass. The prefix does not tell which
// those are, since a configuration may well take its bucket from get_env("TG_BUCKET").
// So for a name in neither list, the program's help decides.
func environment(ctx context.Context, program, dir string) map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		if name != "" && !isDropped(ctx, program, name) {
			env[name] = text
		}
	}
	maps.Copy(env, map[string]string{
		"PWD":                           dir, // by which Terragrunt knows the unit's path through a link
		"TG_NON_INTERACTIVE":            "true",
		"TG_NO_COLOR":                   "true",
		"TG_NO_AUTO_INIT":               "true",
		"TERRAGRUNT_NO_AUTO_INIT":       "true",
		"TG_NO_AUTO_PROVIDER_CACHE_DIR": "true",
		"TG_TF_FORWARD_STDOUT":          "true",
		"TG_LOG_LEVEL":                  "error",
		"TG_LOG_CUSTOM_FORMAT":          "%msg",
	})
	if file := chosenConfig(dir); file != "" {
		configFile.set(env, file)
	}
	return env
}

func (v variable) set(env map[string]string, text string) {
	for _, name := range v {
		env[name] = text
	}
}

// chosenConfig returns the file that TG_CONFIG names, unless that is another folder's.
func chosenConfig(dir string) string {
	file := inUnit(dir, setting(configFile))
	if setting(configFile) == "" || !paths.Same(filepath.Dir(file), dir) {
		return ""
	}
	return filepath.Join(dir, filepath.Base(file))
}

func isDropped(ctx context.Context, program, name string) bool {
	prefix, word, _ := strings.Cut(name, "_")
	switch {
	case prefix != "TG" && prefix != "TERRAGRUNT", slices.Contains(kept, word):
		return false
	case slices.Contains(dropped, word):
		return true
	case strings.HasPrefix(word, "CTX_"): // what Terragrunt tells a hook
		return false
	}
	listed, _ := helps.LoadOrStore(program, sync.OnceValue(func() []string { return variablesInHelp(ctx, program) }))
	return slices.Contains(listed.(func() []string)(), word)
}

// helps holds the variables that each program's help lists, so that many units ask once.
var helps sync.Map // of func() []string

func variablesInHelp(ctx context.Context, program string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TG_") || strings.HasPrefix(entry, "TERRAGRUNT_")
	})
	// It lists the flags of run and the global ones too. A version without render has none that are news.
	help, _, _ := run(ctx, program, "", env, "render", "--help")
	if ctx.Err() != nil {
		helps.Delete(program) // the answer may be cut short
	}
	var words []string
	for _, match := range regexp.MustCompile(`\$TG_(\w+)`).FindAllSubmatch(help, -1) {
		words = append(words, string(match[1]))
	}
	return words
}
