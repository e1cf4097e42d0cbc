import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { slug } from "../base/text.ts";

/** Claims a file name in `logDir` that no other command has had, in this attempt or a killed one. */
export function newLog(logDir: string, name: string): string {
  mkdirSync(logDir, { recursive: true });
  for (let number = 1; ; number++) {
    const file = `${slug(name).slice(0, 80) || "log"}-${number}.log`;
    if (existsSync(join(logDir, file))) continue;
    writeFileSync(join(logDir, file), "", { flag: "wx", mode: 0o600 });
    return file;
  }
}
