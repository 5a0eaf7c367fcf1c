// The worst cases: a list of them, beside the explanation and the gantt chart of the one that is chosen.

/** @param {Excerpt} excerpt */
function legendOf(excerpt) {
  /** @type {[Kind, string][]} */
  const entries = [['preempted', 'preempted'], ['blocked', 'blocked'], ['begin', 'flow'],
                   ['frame', 'frame'], ['instant', 'instant'], ['log', 'log message'], ['drop', 'drop']];
  return entries.filter(([kind]) => excerpt.items.some(item => item[0] === kind))
    .map(([kind, label]) => element('span', `key ${kind}`, label));
}

/** @param {Excerpt} excerpt @returns {[string, string[]][]} */
function factsOf(excerpt) {
  const {cause, why} = excerpt;
  const unknown = missedBudget(excerpt) ? ['not known; a run with CACTUS_TRACE_WATCH=all would name it'] : [];
  return [['cause', cause?.lines ?? unknown], ['culprit', cause?.culprit ? [cause.culprit] : []],
          ['stack', cause?.stack ?? []], [excerpt.kind === 'flow' ? 'hops' : 'time', why]];
}

/** @param {Excerpt} excerpt */
function explanationOf(excerpt) {
  const link = element('a', '', 'link');
  link.href = `#${excerpt.anchor}`;
  return [
    element('p', '', element('b', '', subjectOf(excerpt)), ` ${excerpt.what} `, link),
    element('dl', 'facts', ...factsOf(excerpt).filter(([, lines]) => lines.length).flatMap(([name, lines]) =>
      [element('dt', '', name), element('dd', name, ...lines.map(line => element('div', '', line)))])),
  ];
}

/** @param {ChartData} data @param {Excerpt} excerpt */
function omissionsOf(data, excerpt) {
  const {omitted, omittedLanes, start} = excerpt;
  /** @param {number} ns */
  const time = ns => `${Math.max(ns, 0)}ns`;
  const command = `cactus-trace convert ${data.file} --from ${time(start - excerpt.before)} ` +
                  `--to ${time(start + excerpt.duration + excerpt.after)} -o case.pftrace`;
  const threads = omittedLanes ? `, among them all those of ${counted(omittedLanes, 'thread')}` : '';
  return omitted ? [`${counted(omitted, 'small item')} ${omitted > 1 ? 'are' : 'is'} left out${threads}. To see all: `,
                    element('code', '', command)] : [];
}

/**
 * The values of the chosen item, and each hop of the flow that is picked out.
 * @param {Gantt} gantt
 */
function readoutOf(gantt) {
  const {item, layout} = gantt;
  const hops = (item && layout.flows.get(gantt.flow) || []).filter(marker => marker.kind !== 'begin').map(marker =>
    `${marker.sender?.name ?? '(earlier)'} → ${marker.name} on ${layout.lanes[marker.lane].name}: ` +
    (marker.sender ? formatDuration(marker.start - marker.sender.start) : `${formatDuration(marker.flowAge)} from the begin`));
  return [...item ? [gantt.describe(item).join('; ')] : [], ...hops].map(line => element('div', '', line));
}

/** @param {Gantt} gantt */
function flowOptionsOf(gantt) {
  return [new Option('Follow a flow…', '0'), ...[...gantt.layout.flows].map(([flow, [first]]) =>
    new Option(`${shorten(first.name, 40)} ${first.flowId} at ${formatTime(gantt.excerpt.start + first.start)}`, String(flow)))];
}

/** @param {Excerpt} excerpt */
function choiceOf(excerpt) {
  const kind = {span: '', loop: 'period', flow: 'flow'}[excerpt.kind];
  const choice = element('a', missedBudget(excerpt) ? 'choice over' : 'choice',
    element('span', 'which', ...kind ? [element('small', '', kind)] : [], excerpt.name),
    element('b', '', formatDuration(excerpt.duration)), element('span', 'when', `${(excerpt.start / 1e9).toFixed(3)} s`));
  choice.href = `#${excerpt.anchor}`;
  choice.title = excerpt.name;
  return choice;
}

/**
 * The page's address says which case is shown.
 * @param {ChartData} data
 */
function casesCard(data) {
  const {excerpts} = data;
  const [summary, readout, legend, omissions] =
    ['summary', 'readout', 'legend', 'note omissions'].map(className => element('div', className));
  const flows = element('select', 'flows');
  const choices = excerpts.map(choiceOf);
  const list = element('div', '', ...choices);
  const gantt = new Gantt(excerpts[0], () => {
    readout.replaceChildren(...readoutOf(gantt));
    flows.value = String(gantt.flow);
  });
  const tools = element('div', 'tools', flows,
    button('zoom-in', () => gantt.zoom(2), 'Zoom in'), button('zoom-out', () => gantt.zoom(0.5), 'Zoom out'),
    button('fit', () => gantt.fit(), 'Fit'), button('all', () => gantt.showAll(), 'Surroundings'));
  const help = element('div', 'note help', element('span', '', 'Drag to move. Click or tap for values. Pinch, or click and then scroll, to zoom.'),
                       element('span', 'keys', GANTT_KEYS));
  const card = element('div', 'card worst', element('div', 'choices', list),
    element('div', 'chosen', summary, element('div', 'note bar', legend, tools), gantt.box, readout, omissions, help));

  /** @param {Excerpt} excerpt */
  function show(excerpt) {
    const {offsetTop, offsetHeight} = choices[excerpts.indexOf(excerpt)];
    choices.forEach((choice, index) => choice.setAttribute('aria-current', String(excerpts[index] === excerpt)));
    list.scrollTop = clamp(list.scrollTop, offsetTop + offsetHeight - list.clientHeight, offsetTop);
    summary.replaceChildren(...explanationOf(excerpt));
    legend.replaceChildren(...legendOf(excerpt));
    omissions.replaceChildren(...omissionsOf(data, excerpt));
    gantt.show(excerpt);
    flows.replaceChildren(...flowOptionsOf(gantt));
    flows.value = String(gantt.flow);
    flows.hidden = flows.length === 1;
  }

  /** @param {string} hash */
  function showAddressed(hash) {
    const excerpt = excerpts.find(each => `#${each.anchor}` === hash);
    if (!excerpt)
      return;
    requestAnimationFrame(() => { // by then the card is in the page
      show(excerpt);
      const {top} = summary.getBoundingClientRect();
      if (top < 0 || top > innerHeight / 2)
        card.scrollIntoView();
    });
  }

  readout.setAttribute('aria-live', 'polite');
  flows.setAttribute('aria-label', 'Follow a flow');
  flows.addEventListener('change', () => gantt.follow(+flows.value));
  [listenToKeys, listenToWheel, listenToPointers].forEach(listen => listen(gantt));
  addEventListener('hashchange', () => showAddressed(location.hash));
  // A link to the address that the page has already causes no hashchange.
  addEventListener('click', event => {
    if (event.target instanceof Element && event.target.closest('a')?.getAttribute('href') === location.hash)
      showAddressed(location.hash);
  }, true);
  show(excerpts[0]);
  showAddressed(location.hash);
  return card;
}
