// One bundle, split so that a command loads only the code it uses. esbuild splits only ES modules, and V8's code
// cache is simplest to use on scripts, so each piece is then turned into CommonJS.
import { execFile } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { build, transform } from "esbuild";
import { writeExample, writeLicences } from "./extras.mjs";

const root = join(import.meta.dirname, "..");
const outdir = join(root, "dist");

/** What others may import: `dist/NAME.js`. */
const LIBRARIES = { index: "src/index.ts", testing: "src/testing.ts" };

/** Building a schema takes time. As an entry, each file of them becomes a piece of its own, built only when used. */
const SCHEMAS = Object.fromEntries(
  [
    "config/schema.ts",
    "config/file-schema.ts",
    "config/agent.ts",
    ...readdirSync(join(root, "src/store/records")).map((file) => `store/records/${file}`),
  ].map((file) => [`schema-${file.replace(/\W/g, "-")}`, `src/${file}`]),
);

const output = { platform: "node", target: "node20.19", minify: true };

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir);
// Beside the bundling, so that the declarations add little time.
const declared = promisify(execFile)(join(root, "node_modules", ".bin", "tsc"), ["-p", "tsconfig.types.json"], {
  cwd: root,
});

// A user's routine gets all of zod as `z`, and so nothing of it could be left out. It therefore gets a copy of its
// own, zod's CommonJS build, and sereno and the built-in routines load only what they use.
const WHOLE_ZOD = join(root, "node_modules/zod/index.cjs");
const leanZod = {
  name: "zod, lean for sereno and whole for its users",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^zod$/ }, ({ importer }) =>
      importer === join(root, LIBRARIES.index) ? { path: WHOLE_ZOD, sideEffects: false } : undefined,
    );
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' }));
    onLoad({ filter: /zod.v4.locales.index\.cjs$/ }, () => ({ contents: 'exports.en = require("./en.cjs");' }));
  },
};

// Loading it file by file is most of a sandbox's start. It still finds its programs in its own package.
const sandboxInPlace = {
  name: "sandbox-runtime's own place",
  setup: ({ onLoad }) =>
    onLoad({ filter: /@anthropic-ai\/sandbox-runtime\/dist\/.*\.js$/ }, ({ path }) => {
      const file = JSON.stringify(path.slice(path.lastIndexOf("@anthropic-ai/")));
      const url = `require("node:url").pathToFileURL(require("node:module").createRequire(__filename).resolve(${file})).href`;
      return { contents: readFileSync(path, "utf8").replaceAll("import.meta.url", url) };
    }),
};

const { outputFiles, metafile } = await build({
  ...output,
  absWorkingDir: root,
  entryPoints: { main: "src/cli/main.ts", ...LIBRARIES, ...SCHEMAS },
  // The code cache goes by these names, so each holds a hash of its content.
  entryNames: "[name]-[hash]",
  outdir,
  write: false,
  metafile: true,
  bundle: true,
  splitting: true,
  format: "esm",
  mainFields: ["module", "main"],
  // These find files beside their own code.
  external: ["fs-native-extensions", "jiti"],
  plugins: [leanZod, sandboxInPlace],
  logLevel: "warning",
});

const pieces = await Promise.all(
  outputFiles.map(async ({ path, text }) => {
    const { code } = await transform(text, {
      ...output,
      format: "cjs",
      banner: '"use strict";',
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "__url", "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" },
    });
    const url = code.includes("__url") ? 'var __url = require("node:url").pathToFileURL(__filename).href;' : "";
    return { name: basename(path), code: code.replace('"use strict";', `$&${url}`) };
  }),
);
const entry = (name) => `./${pieces.find((piece) => new RegExp(`^${name}-\\w{8}\\.js$`).test(piece.name)).name}`;

writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
// The stages routine reads its built-in definitions from beside its code.
for (const folder of ["stages", "workflows"])
  cpSync(join(root, "routines", "stages", folder), join(outdir, folder), { recursive: true });
for (const { name, code } of pieces) writeFileSync(join(outdir, name), code);
for (const name of Object.keys(LIBRARIES))
  writeFileSync(join(outdir, `${name}.js`), `module.exports = require("${entry(name)}");\n`);

await build({
  ...output,
  absWorkingDir: root,
  entryPoints: { sereno: "src/cli/launch.ts" },
  outdir,
  bundle: true,
  format: "cjs",
  define: { MAIN: JSON.stringify(entry("main")) },
  logLevel: "warning",
});
chmodSync(join(outdir, "sereno.js"), 0o755);
await declared;
writeExample(root, outdir);
writeLicences(root, outdir, Object.keys(metafile.inputs));
