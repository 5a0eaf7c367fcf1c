// Builds the page's sections of charts from the data. It runs last, and is the entry point.

/** @param {string} id @param {string} title @param {Node[]} children */
function section(id, title, ...children) {
  const node = element('section', '', element('h2', '', title), ...children);
  node.id = id;
  return node;
}

/** @param {Series} series @returns {series is TimedSeries} */
const isTimed = series => series.kind !== 'counter';

/** @param {string} text @param {string} command */
const advice = (text, command) => element('p', 'note', `${text} `, element('code', '', `cactus-trace ${command}`));

/** @param {ChartData} data */
function buildCharts(data) {
  const {file, unchartedTimes, unchartedCounters} = data;
  const drawable = data.series.filter(series => series.trend.length);
  const latencies = drawable.filter(isTimed).map(series => latencyCard(data, series));
  const counters = drawable.filter(series => !isTimed(series)).map(series => counterCard(data, series));
  /** @param {number} count @param {string} table */
  const uncharted = (count, table) => count ? [advice(
    `With no chart: ${formatCount(count)} more. The tables below have their figures. For every value:`,
    `sql ${file} 'select * from ${table}'`)] : [];

  return [
    ...data.excerpts.length ? [section('worst', 'The worst, one by one', casesCard(data),
                                       advice('For more cases, or those of another span:', `stats ${file} --span NAME --worst 20`))] : [],
    ...latencies.length ? [section('latency', 'Latency', ...latencies, ...uncharted(unchartedTimes, 'span'))] : [],
    ...counters.length ? [section('counters', 'Counters over time', element('div', 'pairs', ...counters),
                                  ...uncharted(unchartedCounters, 'counter'))] : [],
  ];
}

tooltip.hidden = true;
document.body.append(tooltip);
for (const type of ['scroll', 'pointerdown'])
  addEventListener(type, () => tooltip.hidden = true, true);
document.querySelectorAll('table').forEach(makeInteractive);
document.getElementById('charts')?.replaceChildren(...buildCharts(readChartData()));
