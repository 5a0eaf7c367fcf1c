// Builds the page's sections of charts from the data. It runs last, and is the entry point.

/** @param {string} id @param {string} title @param {Node[]} children */
function section(id, title, ...children) {
  const node = element('section', '', element('h2', '', title), ...children);
  node.id = id;
  return node;
}

/** @param {string} className @param {() => void} onClick @param {(Node | string)[]} children */
function button(className, onClick, ...children) {
  const node = element('button', className, ...children);
  node.addEventListener('click', onClick);
  return node;
}

/** @param {Excerpt} excerpt */
const missedBudget = excerpt => hasBudget(excerpt) && (excerpt.wake + excerpt.duration > excerpt.budget || excerpt.budget === 0);

/** @param {Excerpt} excerpt */
function legendOf(excerpt) {
  /** @type {[Kind, string][]} */
  const entries = [['preempted', 'preempted'], ['blocked', 'blocked'], ['begin', 'flow'],
                   ['frame', 'frame'], ['instant', 'instant'], ['log', 'log message'], ['drop', 'drop']];
  return entries.filter(([kind]) => excerpt.items.some(item => item[0] === kind))
    .map(([kind, label]) => element('span', `key ${kind}`, label));
}

/**
 * A list of the worst cases, beside the gantt chart of the one that is chosen.
 * @param {Excerpt[]} excerpts
 */
function worstSection(excerpts) {
  const gantt = new Gantt(excerpts[0]);
  const summary = element('p', 'summary');
  const legend = element('span', 'legend');
  const choices = excerpts.map(excerpt => button(
    missedBudget(excerpt) ? 'choice over' : 'choice', () => choose(excerpt),
    element('span', 'which', excerpt.name), element('b', '', formatDuration(excerpt.duration)),
    element('span', 'when', `${(excerpt.start / 1e9).toFixed(3)} s`)));

  /** @param {Excerpt} excerpt */
  function choose(excerpt) {
    const omitted = excerpt.omitted ? [`${formatCount(excerpt.omitted)} small items are left out`] : [];
    choices.forEach((choice, index) => choice.setAttribute('aria-pressed', String(excerpts[index] === excerpt)));
    summary.replaceChildren(element('b', '', excerpt.name), ` ${excerpt.what}`,
                            ...[excerpt.cause, excerpt.why].filter(Boolean)
                              .map(text => element('span', 'why', text)));
    legend.replaceChildren(...legendOf(excerpt), ...omitted);
    gantt.show(excerpt);
  }

  const tools = element('div', 'tools', element('span', '', 'Drag to move; click, then scroll to zoom'),
    button('zoom-in', () => gantt.zoom(2), 'Zoom in'), button('zoom-out', () => gantt.zoom(0.5), 'Zoom out'),
    button('fit', () => gantt.fit(), 'Fit'), button('all', () => gantt.showAll(), 'Surroundings'));
  const node = section('worst', 'The worst, one by one', element('div', 'card worst',
    element('div', 'choices', element('div', '', ...choices)),
    element('div', 'chosen', summary, gantt.box, element('div', 'note', legend, tools))));

  choose(excerpts[0]);
  return {node, choose};
}

/** @param {Series} series @returns {series is TimedSeries} */
const isTimed = series => series.kind !== 'counter';

/** @param {ChartData} data */
function buildCharts(data) {
  const worst = data.excerpts.length ? worstSection(data.excerpts) : undefined;
  const drawable = data.series.filter(series => series.trend.length);
  /** @param {Excerpt} excerpt */
  const open = excerpt => {
    worst?.choose(excerpt);
    worst?.node.scrollIntoView({behavior: 'smooth'});
  };
  const latencies = drawable.filter(isTimed).map(series => latencyCard(data, series, open));
  const counters = drawable.filter(series => !isTimed(series)).map(series => counterCard(data, series));

  return [
    ...worst ? [worst.node] : [],
    ...latencies.length ? [section('latency', 'Latency', ...latencies)] : [],
    ...counters.length ? [section('counters', 'Counters over time', element('div', 'pairs', ...counters))] : [],
  ];
}

tooltip.hidden = true;
document.body.append(tooltip);
document.getElementById('charts')?.replaceChildren(...buildCharts(readChartData()));
