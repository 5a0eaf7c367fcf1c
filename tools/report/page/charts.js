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
  for (const {value} of xTicks)
    addShape(svg, 'line', {class: 'axis', x1: x(value), x2: x(value), y1: PLOT.bottom, y2: PLOT.bottom + 4});
  drawTickLabels(svg, xTicks, x, PLOT.bottom + 17, width);
}

/**
 * Draws a vertical line for each mark. Leaves out a label that would overlap an earlier one.
 * @param {SVGElement} svg @param {number} width @param {[string, number][]} marks
 */
function drawMarks(svg, width, marks) {
  /** @type {number[]} */
  const taken = [];
  for (const [name, x] of marks) {
    const className = name === 'budget' ? 'budget' : 'percentile';
    addShape(svg, 'line', {class: className, x1: x, x2: x, y1: PLOT.top - 3, y2: PLOT.bottom});
    if (taken.every(other => Math.abs(other - x) > 40)) {
      addShape(svg, 'text', {class: `tick middle ${className}`, x: Math.min(x, width - 22), y: PLOT.top - 7}, name);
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
  const most = Math.max(...bins.map(([count]) => count), 10);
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
  bins.forEach(([count, misses], index) => {
    /** @param {string} className @param {number} top */
    const draw = (className, top) => addShape(svg, 'rect', {
      class: className, x: x(edge(index)), y: y(top), width: Math.max(step - 1, 1), height: PLOT.bottom - y(top)});
    if (count > misses)
      draw('bin', count);
    if (misses)
      draw('bin over', misses);
  });
  /** @type {[string, number][]} */
  const marks = [['budget', series.budget], ['p50', series.p50], ['p99', series.p99]];
  drawMarks(svg, width, marks.filter(([, value]) => value >= low && value <= high)
                             .map(([name, value]) => [name, x(value)]));
  addTooltip(svg, event => {
    const index = Math.floor((pointerX(event, svg) - left) / step);
    const [count, misses] = bins[index] ?? [0, 0];
    return count ? [`${formatCount(count)} of ${formatCount(series.count)}`,
                    `${formatDuration(edge(index))} to ${formatDuration(edge(index + 1))}`,
                    ...misses ? [`${formatCount(misses)} over budget`] : []] : [];
  });
}

/** @param {Series} series @returns {{least: number, high: number, isLog: boolean}} */
function rangeOf(series) {
  const least = Math.min(...series.trend.map(point => point[1]));
  const most = Math.max(...series.trend.map(point => point[3]));
  const high = series.budget < 3 * most ? Math.max(most, series.budget) : most;
  return {least, high, isLog: series.kind !== 'counter' && high > 20 * Math.max(least, 1)};
}

/** @param {Series} series @returns {{y: Scale, ticks: Tick[], high: number}} */
function verticalAxis(series) {
  const timed = series.kind !== 'counter';
  const {least, high, isLog} = rangeOf(series);

  if (isLog) {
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
 * A counter keeps each value until its next sample, and the last until the end.
 * @param {Series} series @param {Scale} x of a bin @param {Scale} y @param {number} right
 */
function stepsOf(series, x, y, right) {
  return series.trend.map(([bin, min, last, max], index) =>
    `${index ? 'H' : 'M'}${x(bin + 0.5)}${index ? 'V' : ' '}${y(min)}V${y(max)}V${y(last)}`).join('') + `H${right}`;
}

/**
 * The line of the means breaks where there are no values for long.
 * @param {ChartData} data @param {Series} series @param {Scale} x of a bin @param {Scale} y
 */
function meansOf(data, series, x, y) {
  return series.trend.map(([bin, , mean], index) => {
    const point = `${x(bin + 0.5)} ${y(mean)}`;
    return index && bin - series.trend[index - 1][0] <= data.bins / 20 ? `L${point}` : `M${point}h0.01`;
  }).join('');
}

/** @param {Series} series @param {number} wanted a bin, with its fraction @param {Scale} timeOf */
function describeTime(series, wanted, timeOf) {
  const isCounter = series.kind === 'counter';
  const format = isCounter ? formatNumber : formatDuration;
  const nearest = series.trend.reduce(
    (best, point) => Math.abs(point[0] + 0.5 - wanted) < Math.abs(best[0] + 0.5 - wanted) ? point : best);
  const held = series.trend.filter(point => point[0] < wanted).pop();
  const [bin, min, value, max, misses] = nearest;

  if (isCounter && Math.abs(bin + 0.5 - wanted) > 2)
    return held ? [formatTime(timeOf(wanted)), format(held[2])] : [];
  return [`${formatTime(timeOf(bin))} to ${formatTime(timeOf(bin + 1))}`,
          ...min === max ? [format(min)]
                         : [`max ${format(max)}`, `${isCounter ? 'last' : 'mean'} ${format(value)}`, `min ${format(min)}`],
          ...misses ? [`${formatCount(misses)} over budget`] : []];
}

/**
 * A ring for each worst case, which links to it.
 * @param {SVGElement} svg @param {Excerpt[]} excerpts @param {Scale} x @param {Scale} y
 */
function drawCases(svg, excerpts, x, y) {
  for (const excerpt of [...excerpts].reverse()) { // the worst lies on top
    const link = addShape(svg, 'a', {href: `#${excerpt.anchor}`, 'aria-label': `${excerpt.name} ${excerpt.what}`});
    addShape(link, 'circle', {class: missedBudget(excerpt) ? 'case over' : 'case',
                              cx: x(excerpt.start), cy: y(excerpt.duration), r: 4.5});
    link.addEventListener('pointermove', event => {
      event.stopPropagation();
      showTooltip(event, [`${subjectOf(excerpt)} ${excerpt.what}`, ...excerpt.cause?.lines.slice(0, 1) ?? [], ...excerpt.why]);
    });
    link.addEventListener('click', event => event.stopPropagation());
  }
}

/**
 * Draws a counter's value, or else the mean inside a band from the minimum to the maximum.
 * @param {Element} box @param {ChartData} data @param {Series} series
 */
function drawTrend(box, data, series) {
  const {svg, width} = replaceWithSvg(box, PLOT.height, `${series.name} over time`);
  const end = Math.max(data.end, data.start + 1);
  const right = width - PLOT.right;
  const {y, ticks, high} = verticalAxis(series);
  const left = leftMargin(ticks);
  const x = linear(data.start, end, left, right);
  const xOfBin = linear(0, data.bins, left, right);
  const step = (right - left) / data.bins;
  /** @param {TrendPoint[]} points */
  const bands = points => points.map(([bin, min, , max]) =>
    `M${xOfBin(bin)} ${y(max) - 1}h${step}V${y(min) + 1}h${-step}z`).join('');

  drawAxes(svg, width, linearTicks(data.start, end, width / 90, formatDuration), x, ticks, y);
  if (series.kind === 'counter') {
    addShape(svg, 'path', {class: 'line', d: stepsOf(series, xOfBin, y, right)});
  } else {
    addShape(svg, 'path', {class: 'band', d: bands(series.trend)});
    addShape(svg, 'path', {class: 'line', d: meansOf(data, series, xOfBin, y)});
  }
  for (const [bin, , , max] of series.trend.filter(point => point[4]))
    addShape(svg, 'circle', {class: 'miss', cx: xOfBin(bin + 0.5), cy: y(max), r: 2});
  for (const [start, duration] of data.gaps)
    addShape(svg, 'rect', {class: 'gap', x: x(start), width: Math.max(Math.min(x(start + duration), right) - x(start), 1),
                           y: PLOT.top - 8, height: PLOT.bottom - PLOT.top + 8});
  if (hasBudget(series) && series.budget <= high)
    addShape(svg, 'line', {class: 'budget', x1: left, x2: right, y1: y(series.budget), y2: y(series.budget)});
  drawCases(svg, data.excerpts.filter(each => data.series[each.series] === series && each.duration <= high), x, y);
  addTooltip(svg, event =>
    describeTime(series, clamp((pointerX(event, svg) - left) / step, 0, data.bins), linear(0, data.bins, data.start, end)));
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

/** @param {ChartData} data @param {TimedSeries} series */
function latencyCard(data, series) {
  const quantity = {span: 'duration', loop: 'period', flow: 'flow latency', 'wake-up': 'wake-up latency',
                    counter: ''}[series.kind];
  const axes = series.histogram.logarithmic ? 'both axes are' : 'the count is';
  const key = series.histogram.bins.some(([, misses]) => misses) ? '; misses are red' : '';
  return element('div', 'card latency',
    cardHead(series, quantity, [
      ['count', formatCount(series.count)], ['p50', formatDuration(series.p50)],
      ['p99', formatDuration(series.p99)], ['p99.9', formatDuration(series.p999)],
      ['max', formatDuration(series.max)],
    ]),
    chart(`how often (${axes} logarithmic)${key}`, box => drawHistogram(box, series)),
    chart(`over time: the mean, and the least to the most${rangeOf(series).isLog ? ' (logarithmic)' : ''}`,
          box => drawTrend(box, data, series)));
}

/** @param {ChartData} data @param {Series} series */
function counterCard(data, series) {
  return element('div', 'card counter', cardHead(series, '', [['count', formatCount(series.count)]]),
                 chart('', box => drawTrend(box, data, series)));
}
