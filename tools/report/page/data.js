// The types of the JSON that chart_json.c writes into the page. All times are in nanoseconds.
// The build joins the scripts of this directory into one, starting with this file.
'use strict';

/**
 * @typedef {object} Histogram
 * @property {number} low the left edge of the first bin
 * @property {number} high the right edge of the last
 * @property {boolean} logarithmic
 * @property {number[]} bins
 *
 * @typedef {[bin: number, min: number, mean: number, max: number]} TrendPoint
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
 *            duration: number, cut: number, flow: number, flowAge: number]} PackedItem
 */

/**
 * @typedef {object} Excerpt a worst case and the events around it, whose times count from its start
 * @property {string} name
 * @property {string} what how long it took, when and where
 * @property {string} cause of its miss, with the culprit and the stack; may be empty
 * @property {string} why where the time went
 * @property {number} start
 * @property {number} duration
 * @property {number} budget see hasBudget()
 * @property {true} [zeroBudget]
 * @property {number} wake its start less its release, from which the budget counts; or 0
 * @property {number} before how far the excerpt reaches before the span, and after it
 * @property {number} after
 * @property {number} omitted how many items were left out
 * @property {string[]} lanes the threads' names, starting with that of the span
 * @property {PackedItem[]} items
 */

/** @typedef {{bins: number, start: number, end: number, series: Series[], excerpts: Excerpt[]}} ChartData */

/**
 * A `budget` of 0 means none, unless `zeroBudget` says that it was spent before the span began.
 * @param {Series | Excerpt} span
 */
const hasBudget = span => span.budget > 0 || span.zeroBudget === true;

/** @returns {ChartData} */
function readChartData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? '');
}
