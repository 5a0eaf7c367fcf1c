// Functions that run inside a report's page. Each must be complete in itself.
'use strict';

function recordProblems() {
  window.problems = [];
  addEventListener('error', event => window.problems.push(event.message ?? 'a resource failed'), true);
  addEventListener('securitypolicyviolation', event => window.problems.push(event.blockedURI));
}

async function untilDrawn() {
  while (location.protocol !== 'file:' || document.readyState !== 'complete' ||
         (document.querySelector('.plot:empty, .gantt:empty, .gantt svg:empty') && !window.problems.length))
    await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 3; frame++)
    await new Promise(requestAnimationFrame);
}

/** What is wrong with the page, whatever its trace. */
function findProblems() {
  const all = selector => [...document.querySelectorAll(selector)];
  const drawn = all('svg *').flatMap(each => [...each.attributes].map(attribute => attribute.value));
  const touch = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width &&
                          a.y + 3 < b.y + b.height && b.y + 3 < a.y + a.height;
  const labelProblems = svg => {
    const labels = [...svg.querySelectorAll('.tick, .lane')].map(label => [label.textContent, label.getBBox()]);
    return labels.flatMap(([text, box], index) => [
      ...box.x < -1 || box.x + box.width > svg.clientWidth + 1 ? [`${text} is clipped`] : [],
      ...labels.slice(0, index).filter(([, other]) => touch(box, other)).map(([other]) => `${text} touches ${other}`)]);
  };

  return [...window.problems, ...performance.getEntriesByType('resource').map(each => each.name),
          ...drawn.filter(value => /NaN|Infinity/.test(value)), ...all('svg').flatMap(labelProblems),
          ...window.owned || all('img, script').length !== 2 ? ['a name became markup'] : [],
          ...document.documentElement.scrollWidth > innerWidth ? ['too wide'] : []].join('|');
}

/** The text of each element that matches, with | between them. */
function readTexts(selector) {
  return [...document.querySelectorAll(selector)].filter(each => !each.closest('[hidden]'))
    .map(each => each.textContent).join('|');
}

function countElements(selector) {
  return document.querySelectorAll(selector).length;
}

/** Where the first element that matches is in the window. With `scroll`, it is first brought into view. */
function findBox(selector, scroll) {
  const element = document.querySelector(selector);
  if (!element)
    throw new Error(`nothing matches ${selector}`);
  if (scroll)
    element.scrollIntoView({block: 'center', inline: 'nearest'});
  const {x, y, width, height} = element.getBoundingClientRect();
  return {x, y, width, height};
}

/** The values that the first counter's line has at ten even steps in time, as read off its axis. */
function readCounterLine() {
  const svg = document.querySelector('.counter svg');
  const [path, grid] = [svg.querySelector('.line'), [...svg.querySelectorAll('.grid')]];
  const labels = [...svg.querySelectorAll('.tick.end')].map(label => +label.textContent.replaceAll(',', ''));
  const [left, right, y0] = ['x1', 'x2', 'y1'].map(name => +grid[0].getAttribute(name));
  const perPixel = (labels[1] - labels[0]) / (+grid[1].getAttribute('y1') - y0);
  const points = Array.from({length: 4001}, (_, step) => path.getPointAtLength(path.getTotalLength() * step / 4000));

  return Array.from({length: 10}, (_, step) => points.find(point => point.x >= left + (right - left) * (step + 0.5) / 10))
    .map(point => point ? Math.round(10 * (labels[0] + (point.y - y0) * perPixel)) / 10 : 'none').join(' ');
}

module.exports = {recordProblems, untilDrawn, findProblems, readTexts, countElements, findBox, readCounterLine};
