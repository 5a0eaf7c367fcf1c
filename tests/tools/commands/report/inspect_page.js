// usage: node inspect_page.js PAGE [PNG [WIDTH [HEIGHT [dark]]]]
// Opens a report in headless Chromium, uses it as a reader would, and prints what it saw as JSON.
// With PNG it takes a picture instead; a HEIGHT of 0 is the whole page.
'use strict';
const fs = require('fs');
const {pathToFileURL} = require('url');
const {Browser} = require('../../../support/perfetto/browser');

function recordProblems() {
  window.problems = [];
  addEventListener('error', event => window.problems.push(event.message ?? 'a resource failed'), true);
  addEventListener('securitypolicyviolation', event => window.problems.push(event.blockedURI));
}

async function untilDrawn() {
  while (location.protocol !== 'file:' || document.readyState !== 'complete' ||
         (document.querySelector('.plot:empty, .gantt:empty') && !window.problems.length))
    await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 3; frame++)
    await new Promise(requestAnimationFrame);
}

function describePage() {
  const all = selector => [...document.querySelectorAll(selector)];
  const texts = selector => all(selector).map(each => each.textContent).join('|');
  const bar = document.querySelector('.gantt .span')?.getBoundingClientRect();
  const drawn = all('svg *').flatMap(each => [...each.attributes].map(attribute => attribute.value));
  const isClipped = text => text.getBBox().x < 0;
  return {
    problems: [...window.problems, ...performance.getEntriesByType('resource').map(each => each.name),
              ...drawn.filter(value => /NaN|Infinity/.test(value)),
              ...all('.plot text').filter(isClipped).map(each => `${each.textContent} is clipped`),
              ...window.owned || all('img, script').length !== 2 ? ['a name became markup'] : [],
              ...document.documentElement.scrollWidth > innerWidth ? ['too wide'] : []].join('|'),
    verdict: texts('#verdict h2'), level: document.getElementById('verdict').className,
    findings: texts('#verdict li'), summary: texts('.summary'), note: texts('.chosen .note'),
    choices: texts('.choice b'), lanes: texts('.gantt .lane'), bars: texts('.gantt .name'),
    axis: texts('.gantt .tick'), cards: texts('h3'), cells: texts('#table-spans td.text'),
    tip: texts('.tip:not([hidden]) div'),
    preemptions: all('.gantt .off-cpu.preempted').length, flows: all('.gantt .flow').length,
    choicesOver: all('.choice.over').length, budgetLines: all('.gantt line.budget').length,
    bins: all('.bin').length, binsOver: all('.bin.over').length, lines: all('.mean').length,
    bar: bar && {x: bar.x, y: bar.y, width: bar.width},
  };
}

async function interact(browser) {
  const views = {first: await browser.call(describePage)};
  if (!views.first.bar)
    return views;
  await browser.call(() => document.getElementById('worst').scrollIntoView());
  const {bar} = await browser.call(describePage);
  const at = {x: bar.x + bar.width / 10, y: bar.y + 8};
  const mouse = (type, more = {}) => browser.send('Input.dispatchMouseEvent', {type, ...at, ...more});
  const click = selector => browser.call(chosen => document.querySelector(chosen)?.click(), selector);
  const steps = {
    hovered: () => mouse('mouseMoved'),
    dragged: async () => {
      await mouse('mousePressed', {button: 'left', clickCount: 1});
      await mouse('mouseMoved', {button: 'left', buttons: 1, x: at.x + 50});
      await mouse('mouseReleased', {button: 'left', clickCount: 1, x: at.x + 50});
    },
    scrolled: () => mouse('mouseWheel', {deltaX: 0, deltaY: 120}),
    fitted: () => click('.fit'),
    zoomed: () => click('.zoom-in'),
    widest: () => click('.all'),
    second: () => click('.choice:nth-child(2)'),
  };
  for (const [name, step] of Object.entries(steps)) {
    await step();
    await browser.call(untilDrawn);
    views[name] = await browser.call(describePage);
  }
  return views;
}

async function main(browser, page, picture, width = '1280', height = '0', scheme = 'light') {
  const resize = tall => browser.send('Emulation.setDeviceMetricsOverride',
                                      {width: +width, height: tall, deviceScaleFactor: 1, mobile: false});
  await browser.newPage();
  await resize(900);
  await browser.send('Emulation.setEmulatedMedia', {features: [{name: 'prefers-color-scheme', value: scheme}]});
  await browser.send('Page.addScriptToEvaluateOnNewDocument', {source: `(${recordProblems})()`});
  const {errorText} = await browser.send('Page.navigate', {url: pathToFileURL(page).href});
  if (errorText)
    throw new Error(`${page}: ${errorText}`);
  await browser.call(untilDrawn);
  if (!picture)
    return console.log(JSON.stringify(await interact(browser)));
  await resize(+height || await browser.call(() => document.documentElement.scrollHeight));
  await browser.call(untilDrawn);
  fs.writeFileSync(picture, (await browser.send('Page.captureScreenshot')).data, 'base64');
}

const browser = new Browser();
main(browser, ...process.argv.slice(2)).catch(error => {
  console.error(error.message);
  process.exitCode = 1;
}).finally(() => browser.close());
