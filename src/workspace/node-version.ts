import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { clip, decodeText, printable } from "../base/text.ts";
import type { Snapshot } from "./types.ts";

type Files = Pick<Snapshot, "read">;

const FIRST_WORD = /^\s*([^\s#]+)/m;
const MISE = /^\s*"?node(?:js)?"?\s*=\s*(?:\[\s*|\{.*?version\s*=\s*)?["']([^"']+)/m;
const FILES: Record<string, RegExp> = {
  ".nvmrc": FIRST_WORD,
  ".node-version": FIRST_WORD,
  ".tool-versions": /^\s*node(?:js)?\s+([^\s#]+)/m,
  "mise.toml": MISE,
  ".mise.toml": MISE,
};
/** Long-term releases are named in the order of the alphabet, one for every second major: Argon was 4. */
const LTS_NAME = /^lts[/-](?!latest)([a-z])[a-z]+$/;

export interface NodeChoice {
  /** The folder to put first on PATH, unless the runner's own Node is used. */
  bin?: string;
  note?: string;
}

/** The version or its first parts, such as "20", that the project names. Undefined for an alias such as `latest`. */
export async function namedNode(snapshot: Files, folder: string): Promise<string | undefined> {
  const { wanted } = await readRequest(snapshot, folder);
  return wanted && versionPrefix(wanted);
}

/** The installed Node that the project names. */
export async function chooseNode(snapshot: Files, folder: string): Promise<NodeChoice> {
  const { file, wanted } = await readRequest(snapshot, folder);
  if (!wanted || wanted === "system") return {};
  const fits = matcher(wanted.toLowerCase());
  const newest = installedNodes().find(({ version }) => fits(version));
  if (newest) return { bin: newest.bin };
  if (fits(process.versions.node)) return {};
  const named = clip(printable(wanted), 40);
  return { note: `${file} names Node ${named}, which is not installed, so Node ${process.versions.node} was used.` };
}

/** What the file nearest the project's folder asks for. */
async function readRequest(snapshot: Files, folder: string): Promise<{ file?: string; wanted?: string | undefined }> {
  const parts = posix
    .normalize(folder)
    .split("/")
    .filter((part) => part && part !== ".");
  const folders = [...parts.map((_, up) => parts.slice(0, parts.length - up).join("/")), ""];
  const found = await Promise.all(
    folders.flatMap((place) =>
      Object.entries(FILES).map(async ([name, pattern]) => {
        const file = posix.join(place, name);
        const content = await snapshot.read(file);
        return { file, wanted: content && pattern.exec(decodeText(content))?.[1] };
      }),
    ),
  );
  return found.find((one) => one.wanted) ?? {};
}

function versionPrefix(wanted: string): string | undefined {
  const letter = LTS_NAME.exec(wanted.toLowerCase())?.[1];
  return letter ? String(4 + 2 * (letter.charCodeAt(0) - 97)) : /^v?(\d+(?:\.\d+)*)(?:\.[x*])*$/i.exec(wanted)?.[1];
}

function matcher(wanted: string): (version: string) => boolean {
  if (/^(node|latest|stable|current)$/.test(wanted)) return () => true;
  if (/^lts(\/\*|[/-]latest)?$/.test(wanted)) return (version) => Number.parseInt(version, 10) % 2 === 0;
  const prefix = versionPrefix(wanted);
  return (version) => prefix !== undefined && `${version}.`.startsWith(`${prefix}.`);
}

/** What nvm, fnm, mise, asdf and Volta have installed, newest first. */
function installedNodes(): { version: string; bin: string }[] {
  const { env } = process;
  const home = homedir();
  const data = env.XDG_DATA_HOME ?? join(home, ".local/share");
  const fnm = [env.FNM_DIR ?? join(data, "fnm"), join(home, ".fnm"), join(home, "Library/Application Support/fnm")];
  const roots = [
    join(env.NVM_DIR ?? join(home, ".nvm"), "versions/node"),
    ...fnm.map((root) => join(root, "node-versions")),
    join(env.MISE_DATA_DIR ?? join(data, "mise"), "installs/node"),
    join(env.ASDF_DATA_DIR ?? join(home, ".asdf"), "installs/nodejs"),
    join(env.VOLTA_HOME ?? join(home, ".volta"), "tools/image/node"),
  ];
  return roots
    .filter(existsSync)
    .flatMap((root) =>
      readdirSync(root)
        .filter((name) => /^v?\d+\.\d+\.\d+$/.test(name))
        .flatMap((name) =>
          ["bin", "installation/bin"].map((bin) => ({ version: name.replace("v", ""), bin: join(root, name, bin) })),
        ),
    )
    .filter(({ bin }) => existsSync(join(bin, "node")))
    .sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }));
}
