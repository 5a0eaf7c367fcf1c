// The gantt chart of one excerpt, with a lane for each thread. It can be moved and zoomed.

// In pixels, except for `shortest`, which is the narrowest view in nanoseconds.
const GANTT = {top: 26, label: 20, marks: 14, row: 21, padding: 8, shortest: 20, letter: 6.9};
const HUES = 8;

/**
 * @typedef {object} Item
 * @property {Kind} kind
 * @property {string} name
 * @property {number} start
 * @property {number} duration
 * @property {boolean} cut
 * @property {number} flow
 * @property {number} flowAge
 * @property {number} lane
 * @property {number} row within its lane
 *
 * @typedef {{name: string, top: number, marks: number, rows: number, bottom: number}} Lane
 *   y coordinates: of the lane's top, its line of marks, its first row of spans, and its bottom
 */

/** @param {Item} item */
const isOffCpu = item => item.kind === 'preempted' || item.kind === 'blocked';

/** @param {Item} item */
const isMark = item => item.kind !== 'span' && !isOffCpu(item);

/** @param {Excerpt} excerpt @returns {{items: Item[], lanes: Lane[], height: number}} */
function layOut(excerpt) {
  const depths = excerpt.lanes.map((_, lane) => [...new Set(excerpt.items
    .filter(item => item[0] === 'span' && item[2] === lane).map(item => item[3]))].sort((a, b) => a - b));
  const items = excerpt.items.map(([kind, name, lane, depth, start, duration, cut, flow, flowAge]) =>
    ({kind, name, lane, start, duration, flow, flowAge, cut: cut > 0, row: depths[lane].indexOf(depth)}));
  let height = GANTT.top;
  const lanes = excerpt.lanes.map((name, lane) => {
    const top = height;
    const marks = top + GANTT.label;
    const rows = marks + (items.some(item => item.lane === lane && isMark(item)) ? GANTT.marks : 0);
    height = rows + Math.max(depths[lane].length, 1) * GANTT.row + GANTT.padding;
    return {name, top, marks, rows, bottom: height};
  });
  return {items: items.sort((a, b) => a.start - b.start), lanes, height};
}

/** @type {Map<string, number>} */
const hues = new Map();

/**
 * Gives a name the same colour in every excerpt.
 * @param {string} name
 */
function hueOf(name) {
  if (!hues.has(name))
    hues.set(name, hues.size % HUES);
  return hues.get(name);
}

class Gantt {
  /** @param {Excerpt} excerpt */
  constructor(excerpt) {
    this.box = element('div', 'gantt');
    this.excerpt = excerpt;
    this.layout = layOut(excerpt);
    this.from = 0;
    this.to = 1;
    this.box.tabIndex = 0;
    this.fit();
    this.listen();
    drawOnResize(this.box, () => this.draw());
  }

  /** @param {Excerpt} excerpt */
  show(excerpt) {
    this.excerpt = excerpt;
    this.layout = layOut(excerpt);
    this.fit();
  }

  fit() {
    const wake = Math.max(this.excerpt.wake, 0);
    const length = wake + this.excerpt.duration;
    this.view(-wake - 0.15 * length, 1.3 * length);
  }

  showAll() {
    this.view(-Infinity, Infinity);
  }

  /** @param {number} from @param {number} length */
  view(from, length) {
    const {before, duration, after} = this.excerpt;
    const shown = Math.min(Math.max(length, GANTT.shortest), before + duration + after);
    this.from = clamp(from, -before, duration + after - shown);
    this.to = this.from + shown;
    this.draw();
  }

  /**
   * @param {number} factor above 1 zooms in
   * @param {number} share the point that stays in place, from 0 at the left to 1 at the right
   */
  zoom(factor, share = 0.5) {
    const length = this.to - this.from;
    const next = Math.max(length / factor, GANTT.shortest);
    this.view(this.from + (length - next) * share, next);
  }

  /** @param {number} share of the width */
  pan(share) {
    this.view(this.from + (this.to - this.from) * share, this.to - this.from);
  }

  listen() {
    const {box} = this;
    /** @type {Record<string, () => void>} */
    const keys = {
      '+': () => this.zoom(1.5), '=': () => this.zoom(1.5), '-': () => this.zoom(1 / 1.5),
      '0': () => this.fit(), ArrowLeft: () => this.pan(-0.1), ArrowRight: () => this.pan(0.1),
    };
    /** @type {number | undefined} */
    let dragX;

    box.addEventListener('keydown', event => {
      if (event.key in keys && !event.ctrlKey && !event.metaKey && !event.altKey) {
        event.preventDefault();
        keys[event.key]();
      }
    });
    // The wheel alone is left to scroll the page until the chart has been clicked.
    box.addEventListener('wheel', event => {
      if (!event.ctrlKey && !event.metaKey && document.activeElement !== box)
        return;
      event.preventDefault();
      const pixels = event.deltaMode ? 30 : 1;
      this.pan(event.deltaX * pixels / box.clientWidth);
      this.zoom(Math.exp(-event.deltaY * pixels / 400), pointerX(event, box) / box.clientWidth);
    }, {passive: false});
    box.addEventListener('dblclick', event => this.zoom(3, pointerX(event, box) / box.clientWidth));
    box.addEventListener('pointerdown', event => {
      dragX = event.clientX;
      box.setPointerCapture(event.pointerId);
    });
    box.addEventListener('lostpointercapture', () => dragX = undefined);
    box.addEventListener('pointermove', event => {
      if (dragX !== undefined) {
        this.pan((dragX - event.clientX) / box.clientWidth);
        dragX = event.clientX;
      }
    });
  }

  /** @param {Item} item */
  describe(item) {
    const when = `at ${formatTime(this.excerpt.start + item.start)}`;
    if (!isMark(item))
      return [item.name, `${item.cut ? 'cut; at least ' : ''}${formatDuration(item.duration)}`, when];
    if (!['begin', 'step', 'end'].includes(item.kind))
      return [item.name, item.kind, when];
    const age = item.flowAge ? `, ${formatDuration(item.flowAge)} after its begin` : '';
    return [item.name, `flow ${item.kind}${age}`, when];
  }

  /** @param {SVGElement} svg @param {number} width @param {Scale} x */
  drawBackground(svg, width, x) {
    const {lanes, height} = this.layout;
    const {duration} = this.excerpt;
    const left = clamp(x(0), 0, width);

    addShape(svg, 'rect', {class: 'focus', x: left, width: clamp(x(duration), 0, width) - left,
                           y: GANTT.top, height: height - GANTT.top});
    for (const {value, label} of linearTicks(this.from, this.to, width / 90, formatDuration)) {
      addShape(svg, 'line', {class: 'grid', x1: x(value), x2: x(value), y1: GANTT.top - 5, y2: height});
      if (x(value) > 3.3 * label.length && x(value) < width - 3.3 * label.length)
        addShape(svg, 'text', {class: 'tick middle', x: x(value), y: GANTT.top - 10}, label);
    }
    for (const lane of lanes) {
      addShape(svg, 'line', {class: 'axis', x1: 0, x2: width, y1: lane.top, y2: lane.top});
      addShape(svg, 'text', {class: 'lane', x: 8, y: lane.top + 15}, lane.name);
    }
  }

  /** @param {SVGElement} svg @param {Item} item @param {number} left @param {number} width */
  drawSpan(svg, item, left, width) {
    const y = this.layout.lanes[item.lane].rows + item.row * GANTT.row;
    const bar = addShape(svg, 'rect', {class: `span hue${hueOf(item.name)}`, x: left, y,
                                       width, height: GANTT.row - 2, rx: 2});
    const room = Math.floor((width - 8) / GANTT.letter);
    const full = `${item.name}  ${formatDuration(item.duration)}`;
    const label = full.length <= room ? full : item.name.length <= room ? item.name
      : room > 3 ? `${item.name.slice(0, room - 1)}…` : '';
    if (label)
      addShape(svg, 'text', {class: 'name', x: left + 5, y: y + 14}, label);
    return bar;
  }

  /**
   * Draws a strip below the thread's spans. Also shades them if it was preempted, or blocked inside one.
   * @param {SVGElement} svg @param {Item} item @param {number} left @param {number} width
   */
  drawOffCpu(svg, item, left, width) {
    const lane = this.layout.lanes[item.lane];
    const bottom = lane.bottom - GANTT.padding;
    const text = `${item.kind} ${formatDuration(item.duration)}`;
    const interrupts = this.layout.items.some(span => span.kind === 'span' && span.lane === item.lane &&
      span.start < item.start + item.duration && span.start + span.duration > item.start &&
      span.start > -this.excerpt.before);
    if (item.kind === 'preempted' || interrupts)
      addShape(svg, 'rect', {class: `shade ${item.kind}`, x: left, width,
                             y: lane.rows, height: bottom - lane.rows - 2});
    const strip = addShape(svg, 'rect', {class: `off-cpu ${item.kind}`, x: left, width, y: bottom, height: 5});
    if (item.kind === 'preempted' && width > GANTT.letter * text.length + 8)
      addShape(svg, 'text', {class: 'off-cpu-label end', x: left + width - 5, y: bottom - 7}, text);
    return strip;
  }

  /** @param {Item} item */
  markY(item) {
    return this.layout.lanes[item.lane].marks + GANTT.marks / 2 - 1;
  }

  /** @param {SVGElement} svg @param {Item} item @param {number} x */
  drawMark(svg, item, x) {
    const y = this.markY(item);
    if (item.kind === 'begin' || item.kind === 'step' || item.kind === 'end')
      return addShape(svg, 'circle', {class: `marker ${item.kind}`, cx: x, cy: y, r: 3.5});
    const outline = item.kind === 'frame' ? 'm-4 -4h8l-4 9z' : 'm0 -5l4 5l-4 5l-4 -5z';
    return addShape(svg, 'path', {class: `mark ${item.kind}`, d: `M${x} ${y}${outline}`});
  }

  /** @param {SVGElement} svg @param {Scale} x */
  drawFlows(svg, x) {
    /** @type {Map<number, Item>} */
    const latest = new Map();
    for (const item of this.layout.items.filter(each => each.flow)) {
      const before = latest.get(item.flow);
      latest.set(item.flow, item);
      if (!before || item.start < this.from || before.start > this.to)
        continue;
      // Browsers draw curves wrongly if their coordinates are far outside the picture.
      const [x1, x2] = [before, item].map(end => clamp(x(end.start), -1e5, 1e5));
      const [y1, y2] = [this.markY(before), this.markY(item)];
      const bend = Math.min(Math.abs(x2 - x1) / 2 + 12, 90);
      const lift = y1 === y2 ? 14 : 0;
      addShape(svg, 'path', {class: 'flow', 'marker-end': 'url(#arrow)',
                             d: `M${x1} ${y1}C${x1 + bend} ${y1 - lift} ${x2 - bend} ${y2 - lift} ${x2 - 4} ${y2}`});
    }
  }

  draw() {
    const {name, wake} = this.excerpt;
    const budget = this.excerpt.budget - wake;
    const {items, lanes, height} = this.layout;
    const {svg, width} = replaceWithSvg(this.box, height, `Gantt chart of ${name}`);
    const x = linear(this.from, this.to, 0, width);
    const visible = items.filter(item => item.start <= this.to && item.start + item.duration >= this.from);
    const arrow = addShape(svg, 'marker', {id: 'arrow', viewBox: '0 -4 8 8', refX: 7, orient: 'auto',
                                           markerWidth: 6, markerHeight: 6});

    addShape(arrow, 'path', {d: 'M0 -4L8 0L0 4z'});
    this.drawBackground(svg, width, x);
    for (const item of [...visible.filter(each => each.kind === 'span'), ...visible.filter(isOffCpu)]) {
      const left = Math.max(x(item.start), -4);
      const length = Math.max(Math.min(x(item.start + item.duration), width + 4) - left - 0.5, 1);
      addTooltip(isOffCpu(item) ? this.drawOffCpu(svg, item, left, length)
                                : this.drawSpan(svg, item, left, length),
                 () => this.describe(item));
    }
    if (hasBudget(this.excerpt) && budget >= this.from && budget <= this.to) {
      addShape(svg, 'line', {class: 'budget', x1: x(budget), x2: x(budget),
                             y1: GANTT.top, y2: lanes[0].bottom});
      addShape(svg, 'text', {class: 'tick budget', x: x(budget) + 5, y: GANTT.top + 15}, 'budget');
    }
    if (wake > 0 && -wake >= this.from && x(0) - x(-wake) > 50) {
      addShape(svg, 'line', {class: 'percentile', x1: x(-wake), x2: x(-wake), y1: GANTT.top, y2: lanes[0].bottom});
      addShape(svg, 'text', {class: 'tick end', x: x(-wake) - 5, y: GANTT.top + 15}, 'release');
    }
    this.drawFlows(svg, x);
    for (const item of visible.filter(isMark))
      addTooltip(this.drawMark(svg, item, x(item.start)), () => this.describe(item));
    tooltip.hidden = true;
  }
}
