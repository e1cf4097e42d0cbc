import { parseTar } from "nanotar";
import * as z from "zod";
import { decodeText } from "../../../src/index.ts";
import { unpack } from "./body.ts";
import type { Client } from "./http.ts";

const PINS = "package/bundledNativeModules.json";

/** The ranges that this version of Expo works with, from its own tarball. Undefined if they cannot be read. */
export async function expoPins(client: Client, version: string): Promise<Record<string, string> | undefined> {
  try {
    const headers = { accept: "*/*", "accept-encoding": "identity" };
    const { raw } = await client.ask(`expo/-/expo-${version}.tgz`, { headers });
    const [file] = parseTar(unpack(raw), { filter: ({ name }) => name === PINS });
    return file?.data && z.record(z.string(), z.string()).parse(JSON.parse(decodeText(file.data)));
  } catch {
    return undefined;
  }
}
