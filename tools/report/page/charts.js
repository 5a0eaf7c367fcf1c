// Draws histograms and series over time, and the cards that hold them.

const PLOT = {height: 168, top: 18, bottom: 144, left: 62, right: 16};

/**
 * The width to leave on the left of a plot for the labels of these ticks.
 * @param {Tick[]} ticks
 */
const leftMargin = ticks => Math.max(PLOT.left, ...ticks.map(tick => 7 * tick.label.length + 8));

/**
 * @param {SVGElement} svg @param {number} width
 * @param {Tick[]} xTicks @param {Scale} x @param {Tick[]} yTicks @param {Scale} y
 */
function drawAxes(svg, width, xTicks, x, yTicks, y) {
  const rule = {x1: leftMargin(yTicks), x2: width - PLOT.right};
  for (const {value, label} of yTicks) {
    addShape(svg, 'line', {class: 'grid', ...rule, y1: y(value), y2: y(value)});
    addShape(svg, 'text', {class: 'tick end', x: rule.x1 - 6, y: y(value) + 4}, label);
  }
  addShape(svg, 'line', {class: 'axis', ...rule, y1: PLOT.bottom, y2: PLOT.bottom});
  for (const {value, label} of xTicks) {
    addShape(svg, 'line', {class: 'axis', x1: x(value), x2: x(value), y1: PLOT.bottom, y2: PLOT.bottom + 4});
    const middle = Math.min(x(value), width - 3.3 * label.length);
    addShape(svg, 'text', {class: 'tick middle', x: middle, y: PLOT.bottom + 17}, label);
  }
}

/**
 * Draws a vertical line for each mark. Leaves out a label that would overlap an earlier one.
 * @param {SVGElement} svg @param {[string, number][]} marks
 */
function drawMarks(svg, marks) {
  /** @type {number[]} */
  const taken = [];
  for (const [name, x] of marks) {
    const className = name === 'budget' ? 'budget' : 'percentile';
    addShape(svg, 'line', {class: className, x1: x, x2: x, y1: PLOT.top - 3, y2: PLOT.bottom});
    if (taken.every(other => Math.abs(other - x) > 36)) {
      addShape(svg, 'text', {class: `tick middle ${className}`, x, y: PLOT.top - 7}, name);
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
  const {svg, width} = replaceWithSvg(box, PLOT.height, `Histogram of ${series.name}`);
  const right = width - PLOT.right;
  const most = Math.max(...bins, 10);
  const counts = logTicks(1, most, 4, formatCount);
  const left = leftMargin(counts);
  const x = (isLog ? logarithmic : linear)(low, high, left, right);
  const y = logarithmic(0.5, most, PLOT.bottom, PLOT.top);
  /** @param {number} index */
  const edge = index =>
    isLog ? low * (high / low) ** (index / bins.length) : low + (high - low) * index / bins.length;
  const room = (right - left) / 70;
  const step = (right - left) / bins.length;

  drawAxes(svg, width, (isLog ? logTicks : linearTicks)(low, high, room, formatDuration), x, counts, y);
  bins.forEach((count, index) => {
    const over = hasBudget(series) && edge(index + 0.5) > series.budget;
    if (count)
      addShape(svg, 'rect', {class: over ? 'bin over' : 'bin', x: x(edge(index)), y: y(count),
                             width: Math.max(step - 1, 1), height: PLOT.bottom - y(count)});
  });
  /** @type {[string, number][]} */
  const marks = [['budget', series.budget], ['p50', series.p50], ['p99', series.p99]];
  drawMarks(svg, marks.filter(([, value]) => value >= low && value <= high)
                      .map(([name, value]) => [name, x(value)]));
  addTooltip(svg, event => {
    const index = Math.floor((pointerX(event, svg) - left) / step);
    return bins[index] ? [`${formatCount(bins[index])} of ${formatCount(series.count)}`,
                          `${formatDuration(edge(index))} to ${formatDuration(edge(index + 1))}`] : [];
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
            ticks: logTicks(low, high * 1.2, 5, formatDuration)};
  }
  const thinnest = Math.abs(high) * (high === least ? 0.1 : timed ? 1e-3 : 1e-9);
  const margin = Math.max((high / 2 - least / 2) / 8, thinnest) || 1;
  const low = least < 0 ? least - margin : Math.max(least - margin, 0);
  return {y: linear(low, high + margin, PLOT.bottom, PLOT.top - 8), high,
          ticks: linearTicks(low, high + margin, 5, timed ? formatDuration : formatNumber)};
}

/**
 * Draws the mean as a line, inside a band from the minimum to the maximum. A ring marks each worst case.
 * @param {Element} box @param {ChartData} data @param {Series} series
 * @param {(excerpt: Excerpt) => void} open
 */
function drawTrend(box, data, series, open) {
  const {svg, width} = replaceWithSvg(box, PLOT.height, `${series.name} over time`);
  const end = Math.max(data.end, data.start + 1);
  const right = width - PLOT.right;
  const {y, ticks, high} = verticalAxis(series);
  const left = leftMargin(ticks);
  const x = linear(data.start, end, left, right);
  const timeOf = linear(0, data.bins, data.start, end);
  const format = series.kind === 'counter' ? formatNumber : formatDuration;
  const step = (right - left) / data.bins;

  drawAxes(svg, width, linearTicks(data.start, end, width / 90, formatDuration), x, ticks, y);
  const bands = series.trend.map(([bin, min, , max]) =>
    `M${x(timeOf(bin))} ${y(max) - 1}h${step}V${y(min) + 1}h${-step}z`);
  addShape(svg, 'path', {class: 'band', d: bands.join('')});
  // A counter keeps its value between samples, so its line steps. Other lines break at long gaps.
  const line = series.trend.map(([bin, , mean], index) => {
    const gap = index ? bin - series.trend[index - 1][0] : Infinity;
    const middle = x(timeOf(bin + 0.5));
    if (index && gap > 1 && series.kind === 'counter')
      return `H${middle}V${y(mean)}`;
    return gap > data.bins / 20 ? `M${middle} ${y(mean)}h0.01` : `L${middle} ${y(mean)}`;
  });
  addShape(svg, 'path', {class: 'mean', d: line.join('')});
  if (hasBudget(series) && series.budget <= high)
    addShape(svg, 'line', {class: 'budget', x1: left, x2: right, y1: y(series.budget), y2: y(series.budget)});
  for (const excerpt of series.kind === 'span' ? data.excerpts : [])
    if (excerpt.name === series.name && excerpt.duration <= high)
      addShape(svg, 'circle', {class: 'case', cx: x(excerpt.start), cy: y(excerpt.duration), r: 4})
        .addEventListener('click', () => open(excerpt));
  addTooltip(svg, event => {
    const wanted = (pointerX(event, svg) - left) / step - 0.5;
    const [bin, min, mean, max] = series.trend.reduce(
      (best, point) => Math.abs(point[0] - wanted) < Math.abs(best[0] - wanted) ? point : best);
    return [`${formatTime(timeOf(bin))} to ${formatTime(timeOf(bin + 1))}`,
            ...min === max ? [format(min)]
                           : [`max ${format(max)}`, `mean ${format(mean)}`, `min ${format(min)}`]];
  });
}

/** @param {string} caption @param {(box: Element) => void} draw */
function chart(caption, draw) {
  const box = element('div', 'plot');
  drawOnResize(box, () => draw(box));
  return element('figure', '', box, element('figcaption', '', caption));
}

/** @param {Series} series @param {string} quantity @param {[string, string][]} figures */
function cardHead(series, quantity, figures) {
  return element('div', 'head',
    element('h3', '', series.name,
            element('small', '', [quantity, series.where].filter(Boolean).join(', '))),
    element('dl', '', ...figures.map(([name, value]) =>
      element('div', '', element('dt', '', name), element('dd', '', value)))));
}

/** @param {ChartData} data @param {TimedSeries} series @param {(excerpt: Excerpt) => void} open */
function latencyCard(data, series, open) {
  const quantity = {span: 'duration', loop: 'period', flow: 'flow latency', 'wake-up': 'wake-up latency',
                    counter: ''}[series.kind];
  return element('div', 'card latency',
    cardHead(series, quantity, [
      ['count', formatCount(series.count)], ['p50', formatDuration(series.p50)],
      ['p99', formatDuration(series.p99)], ['p99.9', formatDuration(series.p999)],
      ['max', formatDuration(series.max)],
    ]),
    chart('how often', box => drawHistogram(box, series)),
    chart('over time: the mean, and the least to the most', box => drawTrend(box, data, series, open)));
}

/** @param {ChartData} data @param {Series} series */
function counterCard(data, series) {
  return element('div', 'card counter', cardHead(series, '', [['count', formatCount(series.count)]]),
                 chart('', box => drawTrend(box, data, series, () => {})));
}
