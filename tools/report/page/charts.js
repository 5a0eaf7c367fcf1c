// Histograms, and series over time.

const PLOT = {height: 168, top: 18, bottom: 144, left: 62, right: 16};

/**
 * Where a plot begins, to leave room for these labels.
 * @param {Tick[]} ticks
 */
const leftOf = ticks => Math.max(PLOT.left, ...ticks.map(tick => 7 * tick.label.length + 8));

/**
 * @param {SVGElement} svg @param {number} width
 * @param {Tick[]} across @param {Scale} x @param {Tick[]} up @param {Scale} y
 */
function drawAxes(svg, width, across, x, up, y) {
  const rule = {x1: leftOf(up), x2: width - PLOT.right};
  for (const {value, label} of up) {
    shape(svg, 'line', {class: 'grid', ...rule, y1: y(value), y2: y(value)});
    shape(svg, 'text', {class: 'tick end', x: rule.x1 - 6, y: y(value) + 4}, label);
  }
  shape(svg, 'line', {class: 'axis', ...rule, y1: PLOT.bottom, y2: PLOT.bottom});
  for (const {value, label} of across) {
    shape(svg, 'line', {class: 'axis', x1: x(value), x2: x(value), y1: PLOT.bottom, y2: PLOT.bottom + 4});
    const middle = Math.min(x(value), width - 3.3 * label.length);
    shape(svg, 'text', {class: 'tick middle', x: middle, y: PLOT.bottom + 17}, label);
  }
}

/**
 * A label gives way to those before it.
 * @param {SVGElement} svg @param {[string, number][]} marks
 */
function drawMarks(svg, marks) {
  /** @type {number[]} */
  const taken = [];
  for (const [name, x] of marks) {
    const className = name === 'budget' ? 'budget' : 'percentile';
    shape(svg, 'line', {class: className, x1: x, x2: x, y1: PLOT.top - 3, y2: PLOT.bottom});
    if (taken.every(other => Math.abs(other - x) > 36)) {
      shape(svg, 'text', {class: `tick middle ${className}`, x, y: PLOT.top - 7}, name);
      taken.push(x);
    }
  }
}

/**
 * Counts are on a logarithmic scale, so that one slow tick in a million shows.
 * @param {Element} box @param {TimedSeries} series
 */
function drawHistogram(box, series) {
  const {low, high, bins} = series.histogram;
  const isLog = series.histogram.logarithmic;
  const {svg, width} = canvasIn(box, PLOT.height, `Histogram of ${series.name}`);
  const right = width - PLOT.right;
  const most = Math.max(...bins, 10);
  const counts = logTicks(1, most, 4, sayCount);
  const left = leftOf(counts);
  const x = (isLog ? logarithmic : linear)(low, high, left, right);
  const y = logarithmic(0.5, most, PLOT.bottom, PLOT.top);
  /** @param {number} index */
  const edge = index =>
    isLog ? low * (high / low) ** (index / bins.length) : low + (high - low) * index / bins.length;
  const room = (right - left) / 70;
  const step = (right - left) / bins.length;

  drawAxes(svg, width, (isLog ? logTicks : linearTicks)(low, high, room, sayDuration), x, counts, y);
  bins.forEach((count, index) => {
    const over = hasBudget(series) && edge(index + 0.5) > series.budget;
    if (count)
      shape(svg, 'rect', {class: over ? 'bin over' : 'bin', x: x(edge(index)), y: y(count),
                          width: Math.max(step - 1, 1), height: PLOT.bottom - y(count)});
  });
  /** @type {[string, number][]} */
  const marks = [['budget', series.budget], ['p50', series.p50], ['p99', series.p99]];
  drawMarks(svg, marks.filter(([, value]) => value >= low && value <= high)
                      .map(([name, value]) => [name, x(value)]));
  explain(svg, event => {
    const index = Math.floor((pointerX(event, svg) - left) / step);
    return bins[index] ? [`${sayCount(bins[index])} of ${sayCount(series.count)}`,
                          `${sayDuration(edge(index))} to ${sayDuration(edge(index + 1))}`] : [];
  });
}

/** @param {Series} series @returns {{y: Scale, ticks: Tick[], high: number}} */
function verticalAxis(series) {
  const timed = series.kind !== 'counter';
  const least = Math.min(...series.trend.map(point => point[1]));
  const most = Math.max(...series.trend.map(point => point[3]));
  const high = series.budget < 3 * most ? Math.max(most, series.budget) : most;
  if (timed && high > 20 * Math.max(least, 1)) {
    const low = Math.max(least, 1) * 0.8;
    return {y: logarithmic(low, high * 1.2, PLOT.bottom, PLOT.top - 8), high,
            ticks: logTicks(low, high * 1.2, 5, sayDuration)};
  }
  const thinnest = Math.abs(high) * (high === least ? 0.1 : timed ? 1e-3 : 1e-9);
  const margin = Math.max((high / 2 - least / 2) / 8, thinnest) || 1;
  const low = least < 0 ? least - margin : Math.max(least - margin, 0);
  return {y: linear(low, high + margin, PLOT.bottom, PLOT.top - 8), high,
          ticks: linearTicks(low, high + margin, 5, timed ? sayDuration : sayNumber)};
}

/**
 * The mean as a line, inside a band from the least to the most.
 * @param {Element} box @param {Trace} trace @param {Series} series
 * @param {(excerpt: Excerpt) => void} open
 */
function drawTrend(box, trace, series, open) {
  const {svg, width} = canvasIn(box, PLOT.height, `${series.name} over time`);
  const end = Math.max(trace.end, trace.start + 1);
  const right = width - PLOT.right;
  const {y, ticks, high} = verticalAxis(series);
  const left = leftOf(ticks);
  const x = linear(trace.start, end, left, right);
  const timeOf = linear(0, trace.bins, trace.start, end);
  const say = series.kind === 'counter' ? sayNumber : sayDuration;
  const step = (right - left) / trace.bins;

  drawAxes(svg, width, linearTicks(trace.start, end, width / 90, sayDuration), x, ticks, y);
  const bands = series.trend.map(([bin, min, , max]) =>
    `M${x(timeOf(bin))} ${y(max) - 1}h${step}V${y(min) + 1}h${-step}z`);
  shape(svg, 'path', {class: 'band', d: bands.join('')});
  // A counter keeps its value until the next, while nothing is known between two spans.
  const line = series.trend.map(([bin, , mean], index) => {
    const gap = index ? bin - series.trend[index - 1][0] : Infinity;
    const across = x(timeOf(bin + 0.5));
    if (index && gap > 1 && series.kind === 'counter')
      return `H${across}V${y(mean)}`;
    return gap > trace.bins / 20 ? `M${across} ${y(mean)}h0.01` : `L${across} ${y(mean)}`;
  });
  shape(svg, 'path', {class: 'mean', d: line.join('')});
  if (hasBudget(series) && series.budget <= high)
    shape(svg, 'line', {class: 'budget', x1: left, x2: right, y1: y(series.budget), y2: y(series.budget)});
  for (const excerpt of series.kind === 'span' ? trace.excerpts : [])
    if (excerpt.name === series.name && excerpt.duration <= high)
      shape(svg, 'circle', {class: 'case', cx: x(excerpt.start), cy: y(excerpt.duration), r: 4})
        .addEventListener('click', () => open(excerpt));
  explain(svg, event => {
    const wanted = (pointerX(event, svg) - left) / step - 0.5;
    const [bin, min, mean, max] = series.trend.reduce(
      (best, point) => Math.abs(point[0] - wanted) < Math.abs(best[0] - wanted) ? point : best);
    return [`${sayTime(timeOf(bin))} to ${sayTime(timeOf(bin + 1))}`,
            ...min === max ? [say(min)] : [`max ${say(max)}`, `mean ${say(mean)}`, `min ${say(min)}`]];
  });
}

/** @param {string} caption @param {(box: Element) => void} draw */
function chart(caption, draw) {
  const box = element('div', 'plot');
  drawOnResize(box, () => draw(box));
  return element('figure', '', box, element('figcaption', '', caption));
}

/** @param {Series} series @param {string} sort @param {[string, string][]} figures */
function cardHead(series, sort, figures) {
  return element('div', 'head',
    element('h3', '', series.name,
            element('small', '', [sort, series.where].filter(Boolean).join(', '))),
    element('dl', '', ...figures.map(([name, value]) =>
      element('div', '', element('dt', '', name), element('dd', '', value)))));
}

/** @param {Trace} trace @param {TimedSeries} series @param {(excerpt: Excerpt) => void} open */
function latencyCard(trace, series, open) {
  const sort = series.kind === 'loop' ? 'period' : series.kind === 'flow' ? 'flow latency' : 'duration';
  return element('div', 'card latency',
    cardHead(series, sort, [
      ['count', sayCount(series.count)], ['p50', sayDuration(series.p50)],
      ['p99', sayDuration(series.p99)], ['p99.9', sayDuration(series.p999)],
      ['max', sayDuration(series.max)],
    ]),
    chart('how often', box => drawHistogram(box, series)),
    chart('over time: the mean, and the least to the most', box => drawTrend(box, trace, series, open)));
}

/** @param {Trace} trace @param {Series} series */
function counterCard(trace, series) {
  return element('div', 'card counter', cardHead(series, '', [['count', sayCount(series.count)]]),
                 chart('', box => drawTrend(box, trace, series, () => {})));
}
