// What dist/ holds besides code.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Those that find files beside their own code, and zod for its types. */
const CARRIED = ["fs-native-extensions", "@anthropic-ai/sandbox-runtime", "jiti", "zod"];

/**
 * Copies what a bundle cannot hold into dist/node_modules. So the package has no dependencies:
 * users get the versions that were tested, and `npm install --global` from git has none to lose (see prepare.mjs).
 */
export function carryLibraries(root, outdir) {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  const find = (name, from) => {
    const path = join(from, "node_modules", name);
    return path in packages || !from ? path : find(name, from.replace(/\/?node_modules\/(@[^/]+\/)?[^/]+$/, ""));
  };
  const needed = new Set(CARRIED.map((name) => find(name, "")));
  for (const path of needed) {
    for (const name of Object.keys(packages[path].dependencies ?? {})) needed.add(find(name, path));
    const filter = (file) => !/\/node_modules$|\/zod\/src$|\.map$/.test(file);
    cpSync(join(root, path), join(outdir, path), { recursive: true, dereference: true, filter });
  }
}

/** The demo's project as one file, because npm drops or renames its .gitignore and .npmrc in a package. */
export function writeExample(root, outdir) {
  const example = join(root, "examples", "task-notes");
  const filesIn = (folder) =>
    readdirSync(join(example, folder), { withFileTypes: true })
      .filter(({ name }) => !["node_modules", "notes.json", ".DS_Store"].includes(name))
      .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)));
  const texts = filesIn("").map((path) => [path, readFileSync(join(example, path), "utf8")]);
  writeFileSync(join(outdir, "task-notes.json"), JSON.stringify(Object.fromEntries(texts)));
}

/** The bundled libraries' licences ask to go wherever their code does. `inputs` are the bundle's source files. */
export function writeLicences(root, outdir, inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(root, folder, file), "utf8").trim();
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    return [`# ${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  writeFileSync(join(outdir, "LICENSES.txt"), `${notices.join("\n\n")}\n`);
}
