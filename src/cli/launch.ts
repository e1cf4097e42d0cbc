#!/usr/bin/env node
import { accessSync, constants, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
// dist/sereno.js. It loads the bundle's pieces with V8's code cache, which Node 20 does not do by itself.
// The cache is code, so it is kept beside the code and nowhere else; where that is read-only, there is none.
import { orNothing } from "../base/lenient.ts";
import { writeWhole } from "../base/write.ts";

/** The first piece, which the build names. */
declare const MAIN: string;

// V8 checks its own version and flags, but of the source only the length; a piece's name holds a hash of the rest.
const cache = join(__dirname, "cache", `${process.version}-${process.arch}`);
const loaded = new Map<string, { exports: object }>();
const standIns = new Map<string, object>();
const uncached = new Map<string, Script>();

/** These only define things, so each is loaded when one of its exports is first read. */
const DEFERRED = /^(\.\/chunk-|node:child_process$)/;

function lookUp(name: string): object {
  if (!DEFERRED.test(name)) return load(name);
  const standIn: object =
    standIns.get(name) ?? Object.create(new Proxy({}, { get: (_, key) => fill(standIn, load(name))[key] }));
  standIns.set(name, standIn);
  return standIn;
}

function fill(standIn: object, exports: object): Record<PropertyKey, unknown> {
  return Object.setPrototypeOf(standIn, exports);
}

function load(name: string): object {
  if (!name.startsWith("./")) return require(name);
  const known = loaded.get(name);
  if (known) return known.exports;
  const piece = { exports: {} };
  const filename = join(__dirname, name);
  const cacheFile = join(cache, `${name}.bin`);
  const source = `(function(module,exports,require,__filename,__dirname){${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData: orNothing(() => readFileSync(cacheFile)) });
  if (script.cachedDataRejected !== false) uncached.set(cacheFile, script);
  script.runInThisContext()(piece, piece.exports, Object.assign(lookUp, { resolve }), filename, __dirname);
  loaded.set(name, piece);
  return piece.exports;
}

/** At exit, so that the cache also holds the functions that were compiled as they were called. */
function saveCache(): void {
  if (uncached.size === 0) return;
  mkdirSync(cache, { recursive: true, mode: 0o755 });
  accessSync(cache, constants.W_OK);
  for (const [file, script] of uncached) writeWhole(file, script.createCachedData(), { flush: true, mode: 0o644 });
}

const { resolve } = require;
process.once("exit", () => orNothing(saveCache));
load(MAIN);
