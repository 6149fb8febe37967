package lower

import (
	"strings"

	"github.com/ogham/ogham/column"
)

// SketchNames holds Druid's words for each family: its column type, the aggregator that merges it,
// and that aggregator's size.
var SketchNames = map[string]struct{ Column, Aggregator, Size string }{
	"theta":       {"thetaSketch", "thetaSketch", "size"},
	"hll":         {"HLLSketch", "HLLSketchMerge", "lgK"},
	"tuple":       {"arrayOfDoublesSketch", "arrayOfDoublesSketch", "nominalEntries"},
	"quantiles":   {"quantilesDoublesSketch", "quantilesDoublesSketch", "k"},
	"hyperunique": {"hyperUnique", "hyperUnique", ""},
}

// TypeName is Druid's name for a column's type.
func TypeName(t column.Type) string {
	switch {
	case t.Kind == column.Sketch:
		return SketchNames[t.Sketch.Family].Column
	case t.Kind.Integral():
		return "LONG"
	}
	return strings.ToUpper(t.Kind.String())
}

// TypeSignature is TypeName, with a sketch as COMPLEX<name>.
func TypeSignature(t column.Type) string {
	if t.Kind == column.Sketch {
		return "COMPLEX<" + TypeName(t) + ">"
	}
	return TypeName(t)
}

// TuningKeys are the context keys of Druid 33, and of some earlier releases, that steer only how its
// cluster runs a query.
var TuningKeys = strings.Fields(`
	queryId subQueryId sqlQueryId queryResourceId priority lane brokerService debug defaultTimeout perSegmentTimeout
	useCache populateCache useResultLevelCache populateResultLevelCache chunkPeriod
	maxScatterGatherBytes maxQueuedBytes numRetriesOnMissingSegments returnPartialResults uncoveredIntervalsLimit
	enableParallelMerge parallelMergeParallelism parallelMergeInitialYieldRows parallelMergeSmallBatchRows
	vectorize vectorSize vectorizeVirtualColumns useFilterCNF cursorAutoArrangeFilters secondaryPartitionPruning
	maxSubqueryRows maxSubqueryBytes useNestedForUnknownTypeInSubquery noProjections forceProjections useProjection
	enableJoinFilterPushDown enableJoinFilterRewrite enableJoinFilterRewriteValueColumnFilters enableRewriteJoinToFilter
	joinFilterRewriteMaxSize enableJoinLeftTableScanDirect serializeDateTimeAsLongInner
	minTopNThreshold useTopNMultiPassPooledQueryGranularity
	groupByStrategy groupByIsSingleThreaded forceLimitPushDown applyLimitPushDown applyLimitPushDownToSegment
	forcePushDownNestedQuery forceHashAggregation deferExpressionDimensions mergeThreadLocal maxResults maxIntermediateRows
	bufferGrouperMaxSize bufferGrouperInitialBuckets bufferGrouperMaxLoadFactor maxOnDiskStorage
	maxSelectorDictionarySize maxMergingDictionarySize intermediateCombineDegree numParallelCombineThreads
	maxRowsQueuedForOrdering maxSegmentPartitionsOrderedInMemory scanSignature
	sqlOuterLimit sqlStringifyArrays sqlTimeZone sqlCurrentTimestamp sqlFinalizeOuterSketches executionMode plannerStrategy
	useApproximateCountDistinct useApproximateTopN useNativeQueryExplain useGroupingSetForExactDistinct
	maxNumericInFilters inSubQueryThreshold inFunctionThreshold inFunctionExprThreshold enableTimeBoundaryPlanning
	catalogValidationEnabled extendedFilteredSumRewrite`)
