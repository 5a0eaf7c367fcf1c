// usage: node use_page.js PAGE STEP...
// Opens a report in headless Chromium, and takes each STEP, which is a key of `steps` below, a space and its
// argument. Prints a JSON array of what the steps have read. Fails if the page has a problem after any step.
'use strict';

const fs = require('fs');
const {pathToFileURL} = require('url');
const {Browser} = require('../../../support/perfetto/browser');
const page = require('./describe_page');

const browser = new Browser();
const [file, ...wanted] = process.argv.slice(2);
let width = 1280;

const resize = height =>
  browser.send('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false});
const mouse = (type, at, more = {}) => browser.send('Input.dispatchMouseEvent', {type, ...at, ...more});
const touch = (type, ...points) =>
  browser.send('Input.dispatchTouchEvent', {type, touchPoints: points.map((point, id) => ({...point, id}))});

async function middleOf(selector) {
  await browser.call(page.findBox, selector, true);
  await browser.call(page.untilDrawn);
  const box = await browser.call(page.findBox, selector, false);
  return {x: box.x + box.width / 2, y: box.y + box.height / 2};
}

async function drag(selector, distance) {
  const at = await middleOf(selector);
  const to = {...at, x: at.x + distance};
  await mouse('mousePressed', at, {button: 'left', clickCount: 1});
  await mouse('mouseMoved', to, {button: 'left', buttons: 1});
  await mouse('mouseReleased', to, {button: 'left', clickCount: 1});
}

async function open(hash) {
  await browser.send('Page.navigate', {url: 'about:blank'});
  const {errorText} = await browser.send('Page.navigate', {url: pathToFileURL(file).href + hash});
  if (errorText)
    throw new Error(`${file}: ${errorText}`);
}

// Those that read something return it.
const readers = {
  text: selector => browser.call(page.readTexts, selector),
  count: selector => browser.call(page.countElements, selector),
  left: async selector => (await browser.call(page.findBox, selector, false)).x,
  width: async selector => (await browser.call(page.findBox, selector, false)).width,
  address: () => browser.call(() => location.hash),
  line: () => browser.call(page.readCounterLine),
};

const steps = {
  ...readers,
  open,
  reload: async () => open(await readers.address()),
  window: pixels => (width = +pixels, resize(900)),
  dark: () => browser.send('Emulation.setEmulatedMedia', {features: [{name: 'prefers-color-scheme', value: 'dark'}]}),
  hover: async selector => mouse('mouseMoved', await middleOf(selector)),
  click: selector => drag(selector, 0),
  drag: selector => drag(selector, 50),
  wheel: async selector => mouse('mouseWheel', await middleOf(selector), {deltaX: 0, deltaY: 120}),
  focus: selector => browser.call(chosen => document.querySelector(chosen).focus(), selector),
  type: text => browser.send('Input.insertText', {text}),
  scroll: selector => browser.call(chosen => document.querySelector(chosen).scrollLeft = 1e4, selector),
  async keys(names) {
    for (const key of names.split(' '))
      for (const type of ['keyDown', 'keyUp'])
        await browser.send('Input.dispatchKeyEvent', {type, key, windowsVirtualKeyCode: key === 'ArrowDown' ? 40 : 0});
  },
  async tap(selector) {
    await touch('touchStart', await middleOf(selector));
    await touch('touchEnd');
  },
  /** Moves two fingers to twice their distance. */
  async pinch(selector) {
    const {x, y} = await middleOf(selector);
    for (const half of [30, 40, 50, 60])
      await touch(half === 30 ? 'touchStart' : 'touchMove', {x: x - half, y}, {x: x + half, y});
    await touch('touchEnd');
  },
  async picture(png) {
    await resize(await browser.call(() => document.documentElement.scrollHeight));
    await browser.call(page.untilDrawn);
    fs.writeFileSync(png, (await browser.send('Page.captureScreenshot')).data, 'base64');
  },
};

async function main() {
  const results = [];

  await browser.newPage();
  await resize(900);
  await browser.send('Emulation.setTouchEmulationEnabled', {enabled: true, maxTouchPoints: 2});
  await browser.send('Page.addScriptToEvaluateOnNewDocument', {source: `(${page.recordProblems})()`});
  for (const step of ['open', ...wanted]) {
    const [name, ...words] = step.split(' ');
    const result = await steps[name](words.join(' '));
    if (name in readers) {
      results.push(String(result));
      continue;
    }
    await browser.call(page.untilDrawn);
    const problems = await browser.call(page.findProblems);
    if (problems)
      throw new Error(`after "${step}": ${problems}`);
  }
  console.log(JSON.stringify(results));
}

main().catch(error => {
  console.error(error.message);
  process.exitCode = 1;
}).finally(() => browser.close());
