import { constants, gunzipSync } from "node:zlib";

export const MOST_BYTES = 256 * 2 ** 20;

/** A body without its gzip wrapping, if it has one. Empty if it is damaged or too large. */
export function unpack(raw: Buffer): Buffer {
  if (raw[0] !== 0x1f) return raw;
  try {
    // The last four bytes give the size, so that it is unpacked into one piece.
    const chunkSize = Math.min(raw.readUInt32LE(raw.length - 4) + constants.Z_MIN_CHUNK, MOST_BYTES);
    return gunzipSync(raw, { chunkSize, maxOutputLength: MOST_BYTES });
  } catch {
    return Buffer.of();
  }
}
