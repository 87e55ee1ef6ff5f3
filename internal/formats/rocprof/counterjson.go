package rocprof

import (
	"bufio"
	"encoding/json"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
)

// Places of the counters in a results file.
const (
	countersPath   = processPath + "/counters"
	collectionPath = processPath + "/callback_records/counter_collection"
)

const dispatchDataStructBytes = 120

type counterJSON struct {
	Agent       handle `json:"agent_id"`
	ID          handle `json:"id"`
	IsConstant  uint8  `json:"is_constant"`
	IsDerived   uint8  `json:"is_derived"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Block       string `json:"block"`
	Expression  string `json:"expression"`
	// A value here is the sum of all instances.
	Dimensions [0]struct{} `json:"dimensions"`
	Instances  [0]struct{} `json:"instances"`
}

type collectionJSON struct {
	ThreadID uint64 `json:"thread_id"`
	Data     struct {
		Size        uint64           `json:"size"`
		Correlation correlationJSON  `json:"correlation_id"`
		Start       uint64           `json:"start_timestamp"`
		End         uint64           `json:"end_timestamp"`
		Info        dispatchInfoJSON `json:"dispatch_info"`
	} `json:"dispatch_data"`
	Records []valueJSON `json:"records"`
	Stream  handle      `json:"stream_id"`
}

type valueJSON struct {
	Counter handle  `json:"counter_id"`
	Value   float64 `json:"value"`
}

// countersJSON describes the counters for each GPU. A counter's id is its index plus one.
func countersJSON(c *record.Capture) json.RawMessage {
	all := []counterJSON{}
	for _, gpu := range c.Agents {
		for i, counter := range c.Counters {
			described := counterJSON{
				Agent: handle{gpu.ID}, ID: handle{uint64(i + 1)},
				Name: counter.Name, Description: counter.Description, Block: counter.Block, Expression: counter.Expression,
			}
			if counter.Expression != "" {
				described.IsDerived = 1
			}
			all = append(all, described)
		}
	}
	return compact(all)
}

// writeCollection writes the items of "counter_collection". Write errors stick in out.
func writeCollection(out *bufio.Writer, c *record.Capture) {
	dispatches, separator := dispatchesByID(c), ""
	var item collectionJSON
	for i, r := range c.Readings {
		item.Records = append(item.Records, valueJSON{handle{uint64(r.Counter) + 1}, r.Value})
		if i+1 < len(c.Readings) && c.Readings[i+1].DispatchID == r.DispatchID {
			continue
		}
		if dispatch := dispatches[r.DispatchID]; dispatch != nil {
			d, data := dispatchToJSON(*dispatch), &item.Data
			item.ThreadID, item.Stream = d.ThreadID, d.Stream
			data.Size, data.Correlation, data.Start, data.End, data.Info = dispatchDataStructBytes, d.Correlation, d.Start, d.End, d.Info
			out.WriteString(separator)
			out.Write(compact(item))
			separator = ","
		}
		item.Records = item.Records[:0]
	}
}

// collected holds what a results file says of counters, with each one's instances summed.
type collected struct {
	described  map[uint64]record.Counter // by id
	dispatches []record.Dispatch
	values     [][]valueJSON // of each of those
}

func (c *collected) readCounter(s *scanner) error {
	var counter struct {
		record.Counter
		ID handle `json:"id"`
	}
	err := decodeNext(s, &counter)
	if c.described == nil {
		c.described = map[uint64]record.Counter{}
	}
	c.described[counter.ID.Handle] = counter.Counter
	return err
}

func (c *collected) readCollection(s *scanner) error {
	var item collectionJSON
	err := decodeNext(s, &item)
	var sums []valueJSON
	for _, v := range item.Records {
		if i := slices.IndexFunc(sums, func(sum valueJSON) bool { return sum.Counter == v.Counter }); i >= 0 {
			sums[i].Value += v.Value
		} else {
			sums = append(sums, v)
		}
	}
	d := dispatchJSON{ThreadID: item.ThreadID, Correlation: item.Data.Correlation, Start: item.Data.Start, End: item.Data.End, Info: item.Data.Info, Stream: item.Stream}
	c.dispatches, c.values = append(c.dispatches, d.toRecord()), append(c.values, sums)
	return err
}

// addTo also adds the dispatches of a run that had no kernel trace.
func (c *collected) addTo(capture *record.Capture) {
	if c.dispatches == nil {
		return
	}
	traced, readings := dispatchesByID(capture), newReadings(capture)
	for i, d := range c.dispatches {
		if traced[d.ID] == nil {
			capture.Dispatches, traced[d.ID] = append(capture.Dispatches, d), &c.dispatches[i]
		}
		for _, v := range c.values[i] {
			if counter, known := c.described[v.Counter.Handle]; known {
				readings.add(d.ID, counter, v.Value)
			}
		}
	}
}

// readings adds values to a capture, and each counter when it is first met.
type readings struct {
	capture *record.Capture
	indices map[string]uint32
}

func newReadings(c *record.Capture) readings { return readings{c, map[string]uint32{}} }

func (r readings) add(dispatchID uint64, counter record.Counter, value float64) {
	c := r.capture
	index, known := r.indices[counter.Name]
	if !known {
		index, c.Counters = uint32(len(c.Counters)), append(c.Counters, counter)
		r.indices[counter.Name] = index
	}
	c.Readings = append(c.Readings, record.Reading{DispatchID: dispatchID, Counter: index, Value: value})
}
