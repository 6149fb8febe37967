// Package spec reads Druid's batch ingestion specs, and lowers each to an [ingest.Plan].
package spec

import (
	"math"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/ingest"
)

// MaxBytes is the length of the longest spec.
const MaxBytes = jsondoc.MaxBytes

// Error is a fault in a spec, with its line, column and property.
type Error = jsondoc.Error

// Spec is an ingestion spec.
type Spec struct {
	// Plan has the mode ogham.Append if the spec says appendToExisting. Otherwise Druid would replace
	// stored rows, and the mode is ogham.RefuseOccupied until the caller chooses another.
	Plan ingest.Plan
	// Replacing is the mode that replaces what Druid would.
	Replacing ogham.Mode

	source inputSource
}

// Parse reads a whole task, the "spec" within one, or a bare dataSchema. An error is an *Error.
func Parse(text []byte) (*Spec, error) {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return nil, err
	}
	s := &Spec{Replacing: ogham.Replace}
	s.Plan.Tx.Mode = ogham.RefuseOccupied
	switch {
	case has(root, "spec") || has(root, "type") && !has(root, "dataSchema"):
		readTaskType(root.Get("type"))
		root.Accept("id", "groupId", "resource", "context", "dataSource")
		if root.Get("spec").Require() {
			s.readIngestionSpec(root.Get("spec"))
		}
	case has(root, "dataSchema") || has(root, "ioConfig"):
		s.readIngestionSpec(root)
	default:
		s.readDataSchema(root)
	}
	if err := root.Finish(); err != nil {
		return nil, err
	}
	return s, nil
}

// has looks for a property without making its name a known one.
func has(object *jsondoc.Value, name string) bool {
	for _, member := range object.Members() {
		if member.Name() == name {
			return true
		}
	}
	return false
}

func readTaskType(v *jsondoc.Value) {
	if v.IsSet() {
		lower.Pick(v, "task type", map[string]bool{"index": true, "index_parallel": true},
			"index_hadoop", "kafka", "kinesis", "rabbit", "compact", "kill", "query_controller")
	}
}

func (s *Spec) readIngestionSpec(v *jsondoc.Value) {
	readTaskType(v.Get("type"))
	io := v.Get("ioConfig")
	readTaskType(io.Get("type"))
	if format := io.Get("inputFormat"); format.IsSet() {
		s.Plan.Format = readFormat(format, format.Get("type"))
	}
	io.Accept("firehose")
	s.source = readSource(io.Get("inputSource"))
	if schema := v.Get("dataSchema"); schema.Require() {
		if io.Get("inputFormat").IsSet() {
			refuse(schema.Get("parser"), "cannot be used together with ioConfig.inputFormat")
		}
		s.readDataSchema(schema)
	}
	s.readMode(io)
	s.readTuning(v.Get("tuningConfig"))
}

func (s *Spec) readMode(io *jsondoc.Value) {
	appends, drop := io.Get("appendToExisting").BoolOr(false), io.Get("dropExisting")
	if appends {
		s.Plan.Tx.Mode = ogham.Append
	}
	switch {
	case !drop.BoolOr(false):
	case appends:
		drop.Failf("cannot be true together with appendToExisting")
	case len(s.Plan.Tx.Intervals) == 0:
		drop.Failf("needs granularitySpec.intervals, to say what to drop")
	default:
		s.Replacing = ogham.ReplaceIntervals
	}
}

// tuningKeys are those of Druid 33's batch tasks that steer only its cluster or its own file format.
var tuningKeys = strings.Fields(`
	maxRowsInMemory maxBytesInMemory skipBytesInMemoryOverheadCheck maxTotalRows numShards partitionDimensions splitHintSpec
	appendableIndexSpec indexSpec indexSpecForIntermediatePersists maxPendingPersists numPersistThreads buildV9Directly
	forceGuaranteedRollup forceExtendableShardSpecs publishTimeout pushTimeout segmentWriteOutMediumFactory
	maxNumSubTasks maxNumConcurrentSubTasks maxRetry taskStatusCheckPeriodMs chatHandlerTimeout chatHandlerNumRetries
	maxNumSegmentsToMerge totalNumMergeTasks maxColumnsToMerge awaitSegmentAvailabilityTimeoutMillis maxAllowedLockCount
	logParseExceptions maxSavedParseExceptions reportParseExceptions`)

func (s *Spec) readTuning(v *jsondoc.Value) {
	v.Accept(tuningKeys...)
	readTaskType(v.Get("type"))
	if most := v.Get("maxParseExceptions"); most.IsSet() && !v.Get("reportParseExceptions").BoolOr(false) {
		// Druid's console and reports write out its default, which is nobody's choice to lose rows.
		if n := most.IntIn(0, math.MaxInt32); n < math.MaxInt32 {
			s.Plan.MaxBadRows = int64(n)
		}
	}
	partitions := v.Get("partitionsSpec")
	partitions.Accept("type", "maxTotalRows", "numShards", "targetRowsPerSegment", "targetPartitionSize", "maxPartitionSize",
		"partitionDimension", "partitionDimensions", "partitionFunction", "assumeGrouped")
	for _, rows := range []*jsondoc.Value{v.Get("targetPartitionSize"), v.Get("maxRowsPerSegment"), partitions.Get("maxRowsPerSegment")} {
		if rows.IntOr(-1) != -1 { // Druid's older spelling of none
			s.Plan.Tx.MaxSegmentRows = rows.IntIn(1, math.MaxInt32)
		}
	}
}

// refuse fails if a property is set to anything but an empty array.
func refuse(v *jsondoc.Value, reason string) {
	if v.IsSet() && (v.Kind() != jsondoc.Array || len(v.Items()) > 0) {
		v.Failf("%s", reason)
	}
}

const unsupported = "is not supported"
