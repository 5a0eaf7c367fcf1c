// Draws the gantt chart of one excerpt, and keeps what is in view and what is chosen.

const HUES = 8;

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
  /** @param {Excerpt} excerpt @param {() => void} onChoice is called when `item` or `flow` has changed */
  constructor(excerpt, onChoice) {
    this.box = element('div', 'gantt');
    this.excerpt = excerpt;
    this.layout = layOut(excerpt);
    this.onChoice = onChoice;
    this.from = 0;
    this.to = 1;
    /** @type {Item | undefined} */
    this.item = undefined;
    this.flow = 0;
    drawOnResize(this.box, () => this.draw());
  }

  /** @param {Excerpt} excerpt */
  show(excerpt) {
    this.excerpt = excerpt;
    this.layout = layOut(excerpt);
    this.item = undefined;
    this.flow = excerpt.flow;
    this.fit();
    this.onChoice();
  }

  /**
   * Choosing a marker picks out its flow too. The view moves if the item is outside it.
   * @param {Item | undefined} item
   */
  choose(item) {
    const length = this.to - this.from;
    const isHidden = item && (item.start > this.to || item.start + item.duration < this.from);
    this.item = item;
    this.flow = item?.flow ?? 0;
    this.view(isHidden ? item.start - length / 2 : this.from, length);
    this.onChoice();
  }

  /**
   * Picks out the flow, and brings all of it into view.
   * @param {number} flow
   */
  follow(flow) {
    const markers = this.layout.flows.get(flow) ?? [];
    const length = markers.length ? markers[markers.length - 1].start - markers[0].start : 0;
    this.choose(markers[0]);
    if (length)
      this.view(markers[0].start - 0.1 * length, 1.2 * length);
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

  /**
   * What is within `reach` of a point: the marks, the nearest first; or else the bar.
   * @param {number} left @param {number} top @param {number} reach
   */
  itemsAt(left, top, reach) {
    const x = linear(this.from, this.to, 0, this.box.clientWidth);
    /** @param {Item} item */
    const distance = item => Math.hypot(left - clamp(left, x(item.start), x(item.start + item.duration)),
                                        Math.max(Math.abs(top - yOf(this.layout, item)) - (item.kind === 'span' ? 9 : 0), 0));
    const near = this.layout.items.filter(item => distance(item) <= reach).sort((a, b) => distance(a) - distance(b));
    return near.length && isMark(near[0]) ? near.filter(isMark) : near.slice(0, 1);
  }

  /** @param {Item} item */
  describe(item) {
    const when = `at ${formatTime(this.excerpt.start + item.start)}`;
    if (!isMark(item))
      return [item.name, `${item.cut ? 'cut; at least ' : ''}${formatDuration(item.duration)}` +
                         `${item.missed ? ', over its budget' : ''}`, when];
    if (!item.flow)
      return [item.name, item.kind, when];
    const age = item.flowAge ? `, ${formatDuration(item.flowAge)} after its begin` : '';
    return [item.name, `${item.kind} of flow ${item.flowId}${age}`, when];
  }

  /** @param {SVGElement} svg @param {number} width @param {Scale} x */
  drawBackground(svg, width, x) {
    const {lanes, height} = this.layout;
    const {duration} = this.excerpt;
    const left = clamp(x(0), 0, width);

    addShape(svg, 'rect', {class: 'focus', x: left, width: clamp(x(duration), 0, width) - left,
                           y: GANTT.top, height: height - GANTT.top});
    const ticks = linearTicks(this.from, this.to, width / 90, formatDuration);
    for (const {value} of ticks)
      addShape(svg, 'line', {class: 'grid', x1: x(value), x2: x(value), y1: GANTT.ticks - 5, y2: height});
    drawTickLabels(svg, ticks, x, GANTT.ticks - 10, width);
    for (const lane of lanes) {
      addShape(svg, 'line', {class: 'axis', x1: 0, x2: width, y1: lane.top, y2: lane.top});
      addShape(svg, 'text', {class: 'lane', x: 8, y: lane.top + 15}, shorten(lane.name, Math.floor(width / 8) - 2));
    }
  }

  /**
   * The lines at the case's deadline and at its release. Their labels point away from each other.
   * @param {SVGElement} svg @param {number} width @param {Scale} x
   */
  drawDeadline(svg, width, x) {
    const {wake, budget} = this.excerpt;
    const line = {y1: GANTT.ticks, y2: this.layout.lanes[0].bottom};
    const [release, deadline] = [x(-wake), x(budget - wake)];
    const showsDeadline = hasBudget(this.excerpt) && deadline >= 0 && deadline <= width;
    const isAtEdge = deadline > width - 50;

    if (showsDeadline) {
      addShape(svg, 'line', {class: 'budget', x1: deadline, x2: deadline, ...line});
      addShape(svg, 'text', {class: `tick budget ${isAtEdge ? 'end' : ''}`, x: deadline + (isAtEdge ? -5 : 5),
                             y: GANTT.top - 5}, 'budget');
    }
    if (wake > 0 && release >= 0 && release <= width && x(0) - release > 20) {
      addShape(svg, 'line', {class: 'percentile', x1: release, x2: release, ...line});
      if (!showsDeadline || deadline - release > (isAtEdge ? 110 : 55))
        addShape(svg, 'text', {class: 'tick', x: Math.min(release + 5, width - 48), y: GANTT.top - 5}, 'release');
    }
  }

  /** @param {SVGElement} svg @param {Item} item @param {number} left @param {number} width */
  drawSpan(svg, item, left, width) {
    const y = this.layout.lanes[item.lane].rows + item.row * GANTT.row;
    const bar = addShape(svg, 'rect', {class: item.missed ? 'span over' : `span hue${hueOf(item.name)}`, x: left, y,
                                       width, height: GANTT.row - 2, rx: 2});
    const room = Math.floor((width - 8) / GANTT.letter);
    const full = `${item.name}  ${formatDuration(item.duration)}`;
    const label = full.length <= room ? full : room >= Math.min(item.name.length, 4) ? shorten(item.name, room) : '';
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
    if (item.kind === 'preempted' && width > GANTT.letter * text.length + 180) // beside a span's name
      addShape(svg, 'text', {class: 'off-cpu-label end', x: left + width - 5, y: bottom - 7}, text);
    return strip;
  }

  /**
   * While one flow is picked out, the others are faint.
   * @param {Item} marker
   */
  emphasisOf(marker) {
    return !this.flow ? '' : marker.flow === this.flow ? 'followed' : 'faint';
  }

  /** @param {SVGElement} svg @param {Item} item @param {number} x */
  drawMark(svg, item, x) {
    const y = yOf(this.layout, item);
    if (item.kind === 'begin' || item.kind === 'step' || item.kind === 'end')
      return addShape(svg, 'circle', {class: `marker ${item.kind} ${this.emphasisOf(item)}`, cx: x, cy: y, r: 3.5});
    const outline = item.kind === 'frame' ? 'm-4 -4h8l-4 9z' : 'm0 -5l4 5l-4 5l-4 -5z';
    return addShape(svg, 'path', {class: `mark ${item.kind}`, d: `M${x} ${y}${outline}`});
  }

  /** @param {SVGElement} svg @param {Scale} x */
  drawFlows(svg, x) {
    for (const item of this.layout.items) {
      const before = item.sender;
      if (!before || item.start < this.from || before.start > this.to)
        continue;
      // Browsers draw curves wrongly if their coordinates are far outside the picture.
      const [x1, x2] = [before, item].map(end => clamp(x(end.start), -1e5, 1e5));
      const [y1, y2] = [yOf(this.layout, before), yOf(this.layout, item)];
      const bend = Math.min(Math.abs(x2 - x1) / 2 + 12, 90);
      const lift = y1 === y2 ? 14 : 0;
      addShape(svg, 'path', {class: `flow ${this.emphasisOf(item)}`, 'marker-end': 'url(#arrow)',
                             d: `M${x1} ${y1}C${x1 + bend} ${y1 - lift} ${x2 - bend} ${y2 - lift} ${x2 - 4} ${y2}`});
    }
  }

  draw() {
    const {items, height} = this.layout;
    const {svg, width} = replaceWithSvg(this.box, height, `Gantt chart of ${this.excerpt.name}`);
    if (!width) // it is not in the page yet
      return;
    const x = linear(this.from, this.to, 0, width);
    const visible = items.filter(item => item.start <= this.to && item.start + item.duration >= this.from);
    const arrow = addShape(svg, 'marker', {id: 'arrow', viewBox: '0 -4 8 8', refX: 7, orient: 'auto',
                                           markerWidth: 6, markerHeight: 6});

    addShape(arrow, 'path', {d: 'M0 -4L8 0L0 4z'});
    this.drawBackground(svg, width, x);
    for (const item of [...visible.filter(each => each.kind === 'span'), ...visible.filter(isOffCpu)]) {
      const left = Math.max(x(item.start), -4);
      const length = Math.max(Math.min(x(item.start + item.duration), width + 4) - left - 0.5, 1);
      const bar = isOffCpu(item) ? this.drawOffCpu(svg, item, left, length) : this.drawSpan(svg, item, left, length);
      bar.classList.toggle('picked', item === this.item);
    }
    this.drawDeadline(svg, width, x);
    this.drawFlows(svg, x);
    for (const item of visible.filter(isMark))
      this.drawMark(svg, item, x(item.start)).classList.toggle('picked', item === this.item);
    tooltip.hidden = true;
  }
}
