package isa

import (
	"strings"
	"testing"
)

func TestEveryTargetHasAnAnswerForEveryFeature(t *testing.T) {
	for _, row := range featureRows {
		marks := strings.Fields(row)
		if len(marks) != numFamilies || strings.Trim(row, "x-? ") != "" {
			t.Fatalf("the row %q needs an x, a - or a ? for each of %d families", row, numFamilies)
		}
		for _, p := range processors {
			if p.runsOn != 0 && marks[p.family-family6] == "?" {
				t.Errorf("the row %q leaves %s open", row, p.Name)
			}
		}
	}
}

func TestEveryTargetIsInTheTables(t *testing.T) {
	for target, row := range targets {
		if row.namesake == nil || row.instructions == nil || !onAll.has(Target(target)) {
			t.Fatalf("target %d lacks a processor, instructions or formats", target)
		}
		if own, err := row.namesake.Target(); err != nil || own != Target(target) {
			t.Errorf("%s runs as %v: %v", row.namesake.Name, own, err)
		}
		if tg := Target(target); tg.Has(StoreCounter) != (tg.CounterOf(VectorStore) != tg.CounterOf(VectorLoad)) {
			t.Errorf("%v: the features and the counters disagree on stores", tg)
		}
		var counted Traffic
		for _, c := range row.counters {
			counted |= c.Counts
			if c.field != nil && c.Max != int(c.field.max()) {
				t.Errorf("%v: %s counts to %d, but its field to %d", Target(target), c.Name, c.Max, c.field.max())
			}
		}
		if needed := VectorLoad | VectorStore | LocalAccess | ScalarAccess | MessageReply; counted&needed != needed {
			t.Errorf("%v has no counter for the traffic %b", Target(target), needed&^counted)
		}
	}
}
