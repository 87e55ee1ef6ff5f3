package hipexec

import (
	"os"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/launch"
)

func TestMarkerLabelsStayText(t *testing.T) {
	files, err := launch.CreateFiles(t.TempDir(), "run", "mi300x", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	trace := markerTrace{files: files}
	if err := trace.add(&Marker{Text: "=1+1"}); err != nil {
		t.Fatal(err)
	}
	if _, err := files.Close(); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(files.Prefix + markerSuffix); !strings.Contains(string(text), ",'=1+1,") {
		t.Error(string(text), err)
	}
}
