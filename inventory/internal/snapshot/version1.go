package snapshot

import "github.com/go-json-experiment/json"

// A version1 is the content of a snapshot file of version 1, whose records do not say which state they are from.
type version1 struct {
	Version int `json:"version"`
	Hosts   []struct {
		Config    string   `json:"config"`
		Workspace string   `json:"workspace"`
		Name      string   `json:"name"`
		Address   string   `json:"address"`
		Resource  string   `json:"resource"`
		IDs       []string `json:"ids"`
	} `json:"hosts"`
}

// migrate reads version 1 as the newest. Each record gets a place that [Place.namesNoState].
func migrate(text []byte) (document, error) {
	var old version1
	if err := json.Unmarshal(text, &old, json.RejectUnknownMembers(true)); err != nil || old.Hosts == nil {
		return document{}, err
	}
	d := document{Version: newestVersion, Hosts: []Record{}}
	for _, h := range old.Hosts {
		key := Key{Place{Config: h.Config, Workspace: h.Workspace}, h.Name}
		d.Hosts = append(d.Hosts, Record{Key: key, Address: h.Address, Resource: h.Resource, IDs: h.IDs})
	}
	return d, nil
}
