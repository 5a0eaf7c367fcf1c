// What chart_json.c writes. All times are nanoseconds. These files are joined into one script.
'use strict';

/**
 * @typedef {object} Histogram
 * @property {number} low
 * @property {number} high
 * @property {boolean} logarithmic
 * @property {number[]} bins
 *
 * @typedef {[bin: number, min: number, mean: number, max: number]} Point
 */

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {'span' | 'loop' | 'flow' | 'counter'} kind
 * @property {string} where
 * @property {number} count
 * @property {number} budget see hasBudget()
 * @property {true} [zeroBudget]
 * @property {Point[]} trend
 *
 * @typedef {{histogram: Histogram, p50: number, p99: number, p999: number, max: number}} Spread
 * @typedef {Series & Spread} TimedSeries any but a counter
 */

/**
 * @typedef {'span' | 'preempted' | 'blocked' | 'begin' | 'step' | 'end' | 'instant' | 'frame' |
 *           'log' | 'drop'} Kind
 * @typedef {[kind: Kind, name: string, lane: number, depth: number, start: number,
 *            duration: number, cut: number, flow: number, flowAge: number]} PackedItem
 */

/**
 * @typedef {object} Excerpt one of the worst spans; its items' times count from its start
 * @property {string} name
 * @property {string} what
 * @property {string} why
 * @property {number} start
 * @property {number} duration
 * @property {number} budget see hasBudget()
 * @property {true} [zeroBudget]
 * @property {number} before how far the items reach on each side
 * @property {number} after
 * @property {number} omitted
 * @property {string[]} lanes the first is the span's own
 * @property {PackedItem[]} items
 */

/** @typedef {{bins: number, start: number, end: number, series: Series[], excerpts: Excerpt[]}} Trace */

/**
 * A `budget` of 0 means none, unless `zeroBudget` says that it was spent before the span began.
 * @param {Series | Excerpt} span
 */
const hasBudget = span => span.budget > 0 || span.zeroBudget === true;

/** @returns {Trace} */
function readTrace() {
  return JSON.parse(document.getElementById('data')?.textContent ?? '');
}
