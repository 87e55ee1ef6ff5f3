package kernelfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// openTritonFolder reads one entry of Triton's cache, or a cache that has only one.
func openTritonFolder(ctx context.Context, folder string) (*File, error) {
	found, _ := fs.Glob(os.DirFS(folder), "*.hsaco")
	if len(found) == 0 {
		found, _ = fs.Glob(os.DirFS(folder), path.Join("*", "*.hsaco"))
	}
	for i := range found {
		found[i] = filepath.Join(folder, found[i])
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s is a folder without a .hsaco file; name a kernel file or a Triton cache folder", folder)
	}
	if len(found) > 1 {
		const listed = 20
		return nil, fmt.Errorf("%s holds %d code objects; name one, such as:\n  %s",
			folder, len(found), strings.Join(found[:min(len(found), listed)], "\n  "))
	}
	return Open(ctx, found[0], "")
}

// tritonMetadata is what Triton writes beside a code object, as far as a launch needs it.
type tritonMetadata struct {
	Warps  *int `json:"num_warps"`
	Shared int  `json:"shared"`
	Target struct {
		WarpSize int `json:"warp_size"`
	} `json:"target"`
	Version        string `json:"triton_version"`
	ProfileScratch *int   `json:"profile_scratch_size"`
}

// tritonLaunchBeside reads NAME.json for NAME.hsaco. It returns nil if that is not Triton's.
func tritonLaunchBeside(object string) (*Fixed, error) {
	stem, ok := strings.CutSuffix(object, ".hsaco")
	if !ok {
		return nil, nil
	}
	name := stem + ".json"
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Contains(data, []byte(`"num_warps"`)) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	launch, err := tritonLaunch(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return launch, nil
}

func tritonLaunch(data []byte) (*Fixed, error) {
	const maxBlock = 1024
	var m tritonMetadata
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m); err != nil {
		return nil, fmt.Errorf("damaged Triton metadata: %w", err)
	}
	lanes := m.Target.WarpSize
	if lanes != 32 && lanes != 64 || m.Warps == nil || *m.Warps < 1 || *m.Warps > maxBlock/lanes || m.Shared < 0 {
		return nil, errors.New("num_warps, target.warp_size or shared is missing or out of range")
	}
	launch := &Fixed{Block: [3]int{*m.Warps * lanes, 1, 1}, DynamicLDS: m.Shared}
	// Triton 3.3 added a pointer to global scratch, and 3.5 one to profiling scratch.
	if m.ProfileScratch != nil {
		launch.TrailingNulls = 2
	} else if m.Version != "" {
		launch.TrailingNulls = 1
	}
	return launch, nil
}
