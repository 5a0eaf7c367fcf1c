// One page of headless Chromium, driven through the DevTools protocol on a pipe.
'use strict';
const {spawn} = require('child_process');
const {once} = require('events');
const fs = require('fs');
const os = require('os');
const path = require('path');

const FLAGS = [
  '--headless', '--remote-debugging-pipe', '--disable-gpu', '--hide-scrollbars', '--no-first-run',
  '--disable-background-networking', '--disable-component-update', '--disable-sync',
  '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  // Chromium refuses to start its sandbox as root.
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
];

class Browser {
  constructor() {
    const program = process.env.CHROMIUM || 'chromium';
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'ct-chromium.'));
    this.child = spawn(program, [...FLAGS, `--user-data-dir=${this.profile}`],
                       {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
    this.ended = once(this.child, 'exit').then(
      () => `${program} has ended`, error => `cannot run ${program}: ${error.message}`);
    /** @type {((reply: any) => void)[]} by request id */
    this.waiting = [];
    /** @type {string | undefined} */
    this.sessionId = undefined;

    let unread = '';
    this.child.stdio[3].on('error', () => {});
    this.child.stdio[4].on('error', () => {}).setEncoding('utf8').on('data', text => {
      const messages = (unread + text).split('\0');
      unread = messages.pop();
      for (const reply of messages.map(message => JSON.parse(message)))
        this.waiting[reply.id]?.(reply);
    });
  }

  /** @param {string} method @param {object} params @returns {Promise<any>} */
  async send(method, params = {}) {
    const id = this.waiting.length;
    const answered = new Promise(resolve => this.waiting.push(resolve));
    this.child.stdio[3].write(JSON.stringify({id, method, params, sessionId: this.sessionId}) + '\0');
    const reply = await Promise.race([answered, this.ended.then(message => ({error: {message}}))]);
    if (reply.error)
      throw new Error(reply.error.message);
    return reply.result;
  }

  /** Opens the page that later calls act on. */
  async newPage() {
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
    ({sessionId: this.sessionId} = await this.send('Target.attachToTarget', {targetId, flatten: true}));
    await this.send('Page.enable');
  }

  /** Calls a self-contained function in the page. @param {Function} action @param {any[]} args */
  async call(action, ...args) {
    const {result, exceptionDetails} = await this.send('Runtime.evaluate', {
      expression: `(${action})(...${JSON.stringify(args)})`, awaitPromise: true, returnByValue: true,
    });
    if (exceptionDetails)
      throw new Error(exceptionDetails.exception.description.split('\n')[0]);
    return result.value;
  }

  async close() {
    this.sessionId = undefined;
    await this.send('Browser.close').catch(() => this.child.kill());
    await this.ended;
    fs.rmSync(this.profile, {recursive: true, force: true, maxRetries: 5});
  }
}

module.exports = {Browser};
