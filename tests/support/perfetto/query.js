// usage: node query.js ENGINE_DIR TRACE '["SQL", ...]'
// Loads TRACE into the WebAssembly trace processor of Perfetto's UI, and prints a JSON array with
// the rows of each query as text.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');
const {Cursor, encode, select} = require('./protobuf');

// Field numbers and enum values of Perfetto's trace_processor.proto.
const STREAM_MESSAGE = 1;
const Rpc = {SEQUENCE: 1, METHOD: 2, DATA: 101, QUERY: 103, APPEND_RESULT: 201, QUERY_RESULT: 203};
const Method = {APPEND: 1, FINALIZE: 2, QUERY: 3};
const Result = {COLUMN: 1, ERROR: 2, BATCH: 3};
const Batch = {KINDS: 1, INTEGERS: 2, DOUBLES: 3, BLOBS: 4, STRINGS: 5};
const Cell = {INTEGER: 2, DOUBLE: 3, STRING: 4, BLOB: 5};
const QUERY_SQL = 1;
const PIECE_BYTES = 4 << 20;

/** @typedef {(method: number, args: Record<number, Buffer>) => Buffer} Call */

/** Stands in for the web worker that the engine is built for. @returns {Promise<Call>} */
async function startEngine(/** @type {string} */ directory) {
  const read = (/** @type {string} */ name) => fs.readFileSync(path.join(directory, name));
  Object.assign(globalThis, {
    self: globalThis,
    location: {href: 'file:///'},
    importScripts() {},
    XMLHttpRequest: class {
      open(/** @type {string} */ _method, /** @type {string} */ name) {
        this.response = read(name);
      }
      send() {}
    },
  });
  console.log = console.warn = () => {};
  vm.runInThisContext(read('engine_bundle.js').toString());

  /** @type {Buffer[]} */
  const replies = [];
  const port = {postMessage: (/** @type {Uint8Array} */ data) => replies.push(Buffer.from(data))};
  globalThis.onmessage({data: port});
  await new Promise(resolve => setTimeout(resolve));

  let sequence = 0;
  return (method, args) => {
    const request = encode({[Rpc.SEQUENCE]: sequence++, [Rpc.METHOD]: method, ...args});
    port.onmessage({data: encode({[STREAM_MESSAGE]: request})});
    return Buffer.concat(replies.splice(0));
  };
}

/** @param {Call} call @param {string} trace */
function load(call, trace) {
  const data = fs.readFileSync(trace);
  if (data.length === 0)
    throw new Error(`${trace} is empty`);
  for (let start = 0; start < data.length; start += PIECE_BYTES) {
    const reply = call(Method.APPEND, {[Rpc.DATA]: data.subarray(start, start + PIECE_BYTES)});
    const error = select(reply, STREAM_MESSAGE, Rpc.APPEND_RESULT, Result.ERROR).join('');
    if (error)
      throw new Error(`${trace} does not load: ${error}`);
  }
  call(Method.FINALIZE, {});
}

/** @param {Buffer} batch @returns {string[]} */
function cellsOf(batch) {
  const packed = (/** @type {number} */ field) => Buffer.concat(select(batch, field));
  const integers = new Cursor(packed(Batch.INTEGERS));
  const doubles = new Cursor(packed(Batch.DOUBLES));
  const strings = packed(Batch.STRINGS).toString().split('\0').values();
  const blobs = select(batch, Batch.BLOBS).values();

  return Array.from(packed(Batch.KINDS), kind => {
    switch (kind) {
    case Cell.INTEGER: return String(BigInt.asIntN(64, integers.varint()));
    case Cell.DOUBLE: return String(doubles.bytes(8).readDoubleLE());
    case Cell.STRING: return strings.next().value;
    case Cell.BLOB: return blobs.next().value.toString('hex');
    default: return 'NULL';
    }
  });
}

/** @param {Call} call @param {string} sql @returns {string} */
function query(call, sql) {
  const reply = call(Method.QUERY, {[Rpc.QUERY]: encode({[QUERY_SQL]: Buffer.from(sql)})});
  const part = (/** @type {number} */ field) =>
    select(reply, STREAM_MESSAGE, Rpc.QUERY_RESULT, field);
  const error = part(Result.ERROR).join('');
  if (error)
    throw new Error(`${sql}: ${error}`);
  const columns = part(Result.COLUMN).length;
  return part(Result.BATCH).flatMap(cellsOf)
    .map((cell, index) => cell + ((index + 1) % columns ? '|' : '\n')).join('');
}

async function main() {
  const [engine, trace, queries] = process.argv.slice(2);
  const call = await startEngine(engine);
  load(call, trace);
  process.stdout.write(JSON.stringify(JSON.parse(queries).map(sql => query(call, sql))) + '\n');
}

main().catch(error => {
  console.error(error.message);
  process.exitCode = 1;
});
