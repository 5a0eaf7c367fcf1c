// Draws a trace in Perfetto's UI and saves the picture. `make screenshot` runs it.
'use strict';
const {once} = require('events');
const fs = require('fs');
const http = require('http');
const path = require('path');
const {setTimeout: sleep} = require('timers/promises');
const {parseArgs} = require('util');
const {Browser} = require('./browser');

const USAGE = `usage: node screenshot.js UI_DIR TRACE PNG [OPTION...]
  --from MS, --to MS  the time range, in milliseconds from the start of the trace
  --select NAME       select the first slice of that name in the range, to draw the flows at it
  --longest           select the longest such slice instead
  --around MS         zoom to the selected slice, with this much time on each side
  --flows             draw every flow in the range
  --details           leave the panel about the selection open
  --collapsed         leave the processes' tracks folded
  --size WxH          in CSS pixels (1400x700)
  --scale N           image pixels per CSS pixel (1)
CHROMIUM names the browser, if it is not "chromium".`;

const OPTIONS = {
  from: {type: 'string'}, to: {type: 'string'}, select: {type: 'string'}, around: {type: 'string'},
  size: {type: 'string'}, scale: {type: 'string'},
  longest: {type: 'boolean'}, flows: {type: 'boolean'}, details: {type: 'boolean'},
  collapsed: {type: 'boolean'}, help: {type: 'boolean'},
};
const TIMEOUT_MS = 120000;
const TYPES = {
  '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm',
};
// The UI would otherwise contact Perfetto's servers, and a trace processor on its usual port.
const LOCAL_ONLY_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:";

/** This build of the UI opens /localtrace by itself, once two other paths have answered. */
async function serve(/** @type {string} */ ui, /** @type {string} */ trace) {
  const server = http.createServer((request, response) => {
    const {pathname} = new URL(request.url, 'http://127.0.0.1');
    const file = {'/': path.join(ui, 'index.html'), '/localtrace': trace}[pathname] ??
                 path.join(ui, pathname);
    response.setHeader('Content-Security-Policy', LOCAL_ONLY_POLICY);
    if (pathname === '/vizviewer_info' || pathname === '/file_info')
      return response.end('{}');
    fs.readFile(file, (error, data) => {
      if (error)
        return response.writeHead(404).end();
      response.writeHead(200, {'Content-Type': TYPES[path.extname(file)] ?? 'text/plain',
                               'Content-Length': data.length}).end(data);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

// These three run in the page, where `globals` and `Actions` are the UI's handles for debugging.

function pageState() {
  const failure = document.querySelector('.modal-dialog')?.innerText;
  const idle = window.globals?.state?.engine?.ready && globals.numQueuedQueries === 0 &&
               !raf.hasPendingRedraws && Object.keys(globals.state.tracks).length > 0;
  return {failure, idle};
}

async function setUpView(options) {
  const ns = ms => BigInt(Math.round(Number(ms) * 1e6));
  const trace = globals.traceContext;
  let start = options.from ? trace.start + ns(options.from) : trace.start;
  let end = options.to ? trace.start + ns(options.to) : trace.end;

  if (!options.collapsed)
    globals.commandManager.runCommand('perfetto.CoreCommands#ExpandAllGroups');
  if (options.select) {
    const result = await globals.engines.get(globals.state.engine.id).query(`
      select id, track_id as track, ts, dur from slice
      where name = '${options.select.replaceAll("'", "''")}' and ts between ${start} and ${end}
      order by ${options.longest ? 'dur desc' : 'ts'} limit 1`);
    if (result.numRows() === 0)
      throw new Error(`no slice named "${options.select}" begins in that range`);
    const {id, track, ts, dur} = result.firstRow({id: 0, track: 0, ts: 0n, dur: 0n});
    const trackKey = globals.trackManager.trackKeyByTrackId.get(track);
    globals.setLegacySelection({kind: 'SLICE', id, trackKey, table: 'slice'});
    if (options.around)
      [start, end] = [ts - ns(options.around), ts + dur + ns(options.around)];
  }
  if (options.flows) {
    globals.visibleFlowCategories.set('_all_', true);
    globals.dispatch(Actions.selectArea({start, end, tracks: Object.keys(globals.state.tracks)}));
  }
  globals.timeline.updateVisibleTime({start, end});
  raf.scheduleFullRedraw();
}

function closeDetails() {
  if (document.querySelector('.details-panel-container')?.clientHeight > 0)
    globals.commandManager.runCommand('perfetto.ToggleDrawer');
}

/** The UI works in bursts, with timers between them, so it must be seen idle for a while. */
async function waitUntilIdle(/** @type {Browser} */ browser) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (let quiet = 0; quiet < 10; await sleep(100)) {
    const {failure, idle} = await browser.call(pageState);
    if (failure || Date.now() > deadline)
      throw new Error(`the UI did not draw the trace: ${failure ?? 'timed out'}`);
    quiet = idle ? quiet + 1 : 0;
  }
}

/** @param {Browser} browser @param {string} url @returns {Promise<Buffer>} */
async function draw(browser, url, options) {
  const [width, height] = (options.size ?? '1400x700').split('x').map(Number);
  await browser.newPage();
  await browser.send('Emulation.setDeviceMetricsOverride',
                     {width, height, deviceScaleFactor: Number(options.scale ?? 1), mobile: false});
  await browser.send('Page.addScriptToEvaluateOnNewDocument',
                     {source: 'localStorage.cookieAck = localStorage.dismissedPanningHint = true'});
  await browser.send('Page.navigate', {url});
  await waitUntilIdle(browser);
  await browser.call(setUpView, options);
  await waitUntilIdle(browser);
  if (!options.details) {
    await browser.call(closeDetails);
    await waitUntilIdle(browser);
  }
  return Buffer.from((await browser.send('Page.captureScreenshot')).data, 'base64');
}

async function main() {
  const {values: options, positionals} = parseArgs({options: OPTIONS, allowPositionals: true});
  if (options.help)
    return console.log(USAGE);
  if (positionals.length !== 3)
    throw new Error(USAGE);
  const [ui, trace, png] = positionals;
  if (!fs.existsSync(path.join(ui, 'index.html')))
    throw new Error(`Perfetto's UI is not in ${ui}`);
  fs.accessSync(trace, fs.constants.R_OK);

  const server = await serve(ui, trace);
  const browser = new Browser();
  try {
    const url = `http://127.0.0.1:${server.address().port}/#!/?hideSidebar=true`;
    fs.writeFileSync(png, await draw(browser, url, options));
  } finally {
    await browser.close();
    server.close();
  }
}

main().catch(error => {
  console.error(error.message);
  process.exitCode = 1;
});
