// The types of the JSON that chart_json.c writes into the page. All times are in nanoseconds.
// The build joins the scripts of this directory into one, starting with this file.
'use strict';

/**
 * @typedef {object} Histogram
 * @property {number} low the left edge of the first bin
 * @property {number} high the right edge of the last
 * @property {boolean} logarithmic
 * @property {[count: number, misses: number][]} bins
 *
 * @typedef {[bin: number, min: number, value: number, max: number, misses: number]} TrendPoint
 *   `value` is the mean; for a counter, its last value in that bin
 */

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {'span' | 'loop' | 'flow' | 'wake-up' | 'counter'} kind
 * @property {string} where the thread of a loop or the process of a counter; may be empty
 * @property {number} count
 * @property {number} budget see hasBudget()
 * @property {true} [zeroBudget]
 * @property {TrendPoint[]} trend
 *
 * @typedef {{histogram: Histogram, p50: number, p99: number, p999: number, max: number}} Distribution
 * @typedef {Series & Distribution} TimedSeries any but a counter
 */

/**
 * @typedef {'span' | 'preempted' | 'blocked' | 'begin' | 'step' | 'end' | 'instant' | 'frame' |
 *           'log' | 'drop'} Kind
 * @typedef {[kind: Kind, name: string, lane: number, depth: number, start: number,
 *            duration: number, cut: number, missed: number,
 *            flow?: number, flowId?: string, flowAge?: number, hopAge?: number]} PackedItem
 */

/**
 * @typedef {object} Excerpt a worst case and the events around it, whose times count from its start
 * @property {string} name
 * @property {'span' | 'loop' | 'flow'} kind
 * @property {string} anchor what follows the # in its address
 * @property {number} series the index of its series in the ChartData, or -1
 * @property {string} what how long it took, when and where
 * @property {string[]} why where the time went; for a flow, hop by hop
 * @property {{lines: string[], culprit: string, stack: string[]}} [cause] of a miss with evidence
 * @property {number} start
 * @property {number} duration
 * @property {number} budget see hasBudget()
 * @property {true} [zeroBudget]
 * @property {number} wake its start less its release, from which the budget counts; or 0
 * @property {number} flow for a flow, the number that its markers have; or 0
 * @property {number} before how far the excerpt reaches before the case, and after it
 * @property {number} after
 * @property {number} omitted how many items were left out
 * @property {number} omittedLanes and how many threads
 * @property {string[]} lanes the threads' names, starting with that of the case
 * @property {PackedItem[]} items
 */

/**
 * @typedef {object} ChartData
 * @property {number} bins how many a trend has, from `start` to `end`
 * @property {number} start
 * @property {number} end
 * @property {string} file the trace's name
 * @property {number} unchartedTimes how many spans, loops and flows are not among the `series`
 * @property {number} unchartedCounters
 * @property {[start: number, duration: number][]} gaps
 * @property {Series[]} series
 * @property {Excerpt[]} excerpts
 */

/**
 * A `budget` of 0 means none, unless `zeroBudget` says that it was spent before the span began.
 * @param {Series | Excerpt} span
 */
const hasBudget = span => span.budget > 0 || span.zeroBudget === true;

/** @param {Excerpt} excerpt */
const missedBudget = excerpt =>
  hasBudget(excerpt) && (excerpt.wake + excerpt.duration > excerpt.budget || excerpt.budget === 0);

/** @param {Excerpt} excerpt */
const subjectOf = excerpt => ({span: '', loop: 'a period of ', flow: 'the flow '})[excerpt.kind] + excerpt.name;

/** @returns {ChartData} */
function readChartData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? '');
}
