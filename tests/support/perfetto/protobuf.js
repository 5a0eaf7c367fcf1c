// The part of protobuf's wire format that the trace processor's RPC messages use.
'use strict';

const VARINT = 0, FIXED64 = 1, BYTES = 2;

/** @param {number} value @returns {number[]} */
function varintBytes(value) {
  return value < 0x80 ? [value] : [0x80 + value % 0x80, ...varintBytes(Math.floor(value / 0x80))];
}

/** @param {Record<number, number | Buffer>} message values by field number @returns {Buffer} */
function encode(message) {
  return Buffer.concat(Object.entries(message).flatMap(([field, value]) => {
    const tag = Number(field) << 3;
    if (typeof value === 'number')
      return [Buffer.from([...varintBytes(tag | VARINT), ...varintBytes(value)])];
    return [Buffer.from([...varintBytes(tag | BYTES), ...varintBytes(value.length)]), value];
  }));
}

class Cursor {
  /** @param {Buffer} data */
  constructor(data) {
    this.data = data;
    this.offset = 0;
  }

  /** @returns {bigint} */
  varint() {
    let value = 0n, shift = 0n, byte;
    do {
      byte = this.data.readUInt8(this.offset++);
      value += BigInt(byte & 0x7f) << shift;
      shift += 7n;
    } while (byte & 0x80);
    return value;
  }

  /** @param {number} count @returns {Buffer} */
  bytes(count) {
    this.offset += count;
    return this.data.subarray(this.offset - count, this.offset);
  }
}

/**
 * Follows a path of field numbers down through nested messages.
 * @param {Buffer} message @param {number[]} path @returns {Buffer[]} every value at its end
 */
function select(message, ...path) {
  if (path.length === 0)
    return [message];
  const found = [];
  for (const cursor = new Cursor(message); cursor.offset < message.length;) {
    const tag = Number(cursor.varint());
    if ((tag & 7) === VARINT) {
      cursor.varint();
    } else if ((tag & 7) !== BYTES) {
      cursor.bytes((tag & 7) === FIXED64 ? 8 : 4);
    } else {
      const value = cursor.bytes(Number(cursor.varint()));
      if (tag >> 3 === path[0])
        found.push(value);
    }
  }
  return found.flatMap(value => select(value, ...path.slice(1)));
}

module.exports = {Cursor, encode, select};
