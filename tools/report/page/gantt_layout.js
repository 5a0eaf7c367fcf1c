// Where the items of an excerpt go in its gantt chart, which has a lane for each thread.

// In pixels, except for `shortest`, which is the narrowest view in nanoseconds.
const GANTT = {ticks: 24, top: 40, label: 20, marks: 14, row: 21, padding: 8, shortest: 20, letter: 6.9};

/**
 * @typedef {object} Item
 * @property {Kind} kind
 * @property {string} name
 * @property {number} start
 * @property {number} duration
 * @property {boolean} cut
 * @property {boolean} missed
 * @property {number} flow 0 unless it is a marker of a flow
 * @property {string} flowId
 * @property {number} flowAge
 * @property {Item} [sender] the marker at which its hop starts, if the excerpt has that
 * @property {number} lane
 * @property {number} row within its lane
 *
 * @typedef {{name: string, top: number, marks: number, rows: number, bottom: number}} Lane
 *   y coordinates: of the lane's top, its line of marks, its first row of spans, and its bottom
 *
 * @typedef {object} Layout
 * @property {Item[]} items by their start
 * @property {Map<number, Item[]>} flows the markers of each
 * @property {Lane[]} lanes
 * @property {number} height
 */

/** @param {Item} item */
const isOffCpu = item => item.kind === 'preempted' || item.kind === 'blocked';

/** @param {Item} item */
const isMark = item => item.kind !== 'span' && !isOffCpu(item);

/** @param {Excerpt} excerpt @returns {Layout} */
function layOut(excerpt) {
  const depths = excerpt.lanes.map((_, lane) => [...new Set(excerpt.items
    .filter(item => item[0] === 'span' && item[2] === lane).map(item => item[3]))].sort((a, b) => a - b));
  /** @type {Layout} */
  const layout = {items: [], flows: new Map(), lanes: [], height: GANTT.top};
  const inOrder = [...excerpt.items].sort((a, b) => a[4] - b[4] || a[3] - b[3]);

  for (const [kind, name, lane, depth, start, duration, cut, missed, flow = 0, flowId = '', flowAge = 0, hopAge = 0] of inOrder) {
    const earlier = layout.flows.get(flow) ?? [];
    const item = {kind, name, lane, start, duration, flow, flowId, flowAge, cut: cut > 0, missed: missed > 0,
                  sender: earlier.find(other => other.kind !== 'end' && other.start === start - hopAge),
                  row: depths[lane].indexOf(depth)};
    layout.items.push(item);
    if (flow)
      layout.flows.set(flow, [...earlier, item]);
  }
  layout.lanes = excerpt.lanes.map((name, lane) => {
    const top = layout.height;
    const marks = top + GANTT.label;
    const rows = marks + (layout.items.some(item => item.lane === lane && isMark(item)) ? GANTT.marks : 0);
    layout.height = rows + Math.max(depths[lane].length, 1) * GANTT.row + GANTT.padding;
    return {name, top, marks, rows, bottom: layout.height};
  });
  return layout;
}

/**
 * The middle of the item's bar or mark.
 * @param {Layout} layout @param {Item} item
 */
function yOf(layout, item) {
  const lane = layout.lanes[item.lane];
  if (isMark(item))
    return lane.marks + GANTT.marks / 2 - 1;
  return isOffCpu(item) ? lane.bottom - GANTT.padding + 2 : lane.rows + (item.row + 0.5) * GANTT.row - 1;
}
