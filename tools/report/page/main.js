// Puts the page together.

/** @param {string} id @param {string} title @param {Node[]} children */
function section(id, title, ...children) {
  const made = element('section', '', element('h2', '', title), ...children);
  made.id = id;
  return made;
}

/** @param {string} className @param {() => void} act @param {(Node | string)[]} children */
function button(className, act, ...children) {
  const made = element('button', className, ...children);
  made.addEventListener('click', act);
  return made;
}

/** @param {Excerpt} excerpt */
const missedBudget = excerpt => hasBudget(excerpt) && (excerpt.duration > excerpt.budget || excerpt.budget === 0);

/** @param {Excerpt} excerpt */
function legendOf(excerpt) {
  /** @type {[Kind, string][]} */
  const entries = [['preempted', 'preempted'], ['blocked', 'blocked'], ['begin', 'flow'],
                   ['frame', 'frame'], ['instant', 'instant'], ['log', 'log message'], ['drop', 'drop']];
  return entries.filter(([kind]) => excerpt.items.some(item => item[0] === kind))
    .map(([kind, label]) => element('span', `key ${kind}`, label));
}

/**
 * The list of the worst spans, and the chart of the chosen one.
 * @param {Excerpt[]} excerpts
 */
function worstSection(excerpts) {
  const gantt = new Gantt(excerpts[0]);
  const story = element('p', 'story');
  const legend = element('span', 'legend');
  const choices = excerpts.map(excerpt => button(
    missedBudget(excerpt) ? 'choice over' : 'choice', () => choose(excerpt),
    element('span', 'which', excerpt.name), element('b', '', sayDuration(excerpt.duration)),
    element('span', 'when', `${(excerpt.start / 1e9).toFixed(3)} s`)));

  /** @param {Excerpt} excerpt */
  function choose(excerpt) {
    const omitted = excerpt.omitted ? [`${sayCount(excerpt.omitted)} small items are left out`] : [];
    choices.forEach((choice, index) => choice.setAttribute('aria-pressed', String(excerpts[index] === excerpt)));
    story.replaceChildren(element('b', '', excerpt.name), ` ${excerpt.what}`, element('span', 'why', excerpt.why));
    legend.replaceChildren(...legendOf(excerpt), ...omitted);
    gantt.show(excerpt);
  }

  const tools = element('div', 'tools', element('span', '', 'Drag to move; click, then scroll to zoom'),
    button('zoom-in', () => gantt.zoom(2), 'Zoom in'), button('zoom-out', () => gantt.zoom(0.5), 'Zoom out'),
    button('fit', () => gantt.fit(), 'Fit'), button('all', () => gantt.showAll(), 'Surroundings'));
  const made = section('worst', 'The worst, one by one', element('div', 'card worst',
    element('div', 'choices', element('div', '', ...choices)),
    element('div', 'chosen', story, gantt.box, element('div', 'note', legend, tools))));

  choose(excerpts[0]);
  return {made, choose};
}

/** @param {Series} series @returns {series is TimedSeries} */
const isTimed = series => series.kind !== 'counter';

/** @param {Trace} trace */
function buildCharts(trace) {
  const worst = trace.excerpts.length ? worstSection(trace.excerpts) : undefined;
  const drawable = trace.series.filter(series => series.trend.length);
  /** @param {Excerpt} excerpt */
  const open = excerpt => {
    worst?.choose(excerpt);
    worst?.made.scrollIntoView({behavior: 'smooth'});
  };
  const latencies = drawable.filter(isTimed).map(series => latencyCard(trace, series, open));
  const counters = drawable.filter(series => !isTimed(series)).map(series => counterCard(trace, series));

  return [
    ...worst ? [worst.made] : [],
    ...latencies.length ? [section('latency', 'Latency', ...latencies)] : [],
    ...counters.length ? [section('counters', 'Counters over time', element('div', 'pairs', ...counters))] : [],
  ];
}

tip.hidden = true;
document.body.append(tip);
document.getElementById('charts')?.replaceChildren(...buildCharts(readTrace()));
