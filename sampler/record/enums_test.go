package record

import "testing"

func TestEveryValueHasANameThatParsesBack(t *testing.T) {
	for want := range InstructionType(NumTypes) {
		if got, err := ParseInstructionType(want.FullName()); got != want || err != nil {
			t.Errorf("%s: got %s, %v", want, got, err)
		}
	}
	for want := range StallReason(NumReasons) {
		if got, err := ParseStallReason(want.FullName()); got != want || err != nil {
			t.Errorf("%s: got %s, %v", want, got, err)
		}
	}
	for want := range Pipe(NumPipes) {
		if got, err := ParsePipe(want.String()); got != want || err != nil {
			t.Errorf("%s: got %s, %v", want, got, err)
		}
	}
}

func TestPipeSetNamesItsPipes(t *testing.T) {
	if got := PipeSet(0).With(PipeFlat).With(PipeVALU).String(); got != "valu+flat" {
		t.Errorf("got %s", got)
	}
}
