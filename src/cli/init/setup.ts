import type { Home } from "../../store/home.ts";
import type { Flags } from "../output.ts";
import type { Dialogue } from "./dialogue.ts";

export interface InitFlags extends Flags {
  yes?: boolean;
  timezone?: string;
  schedule?: string;
  channel?: string;
  approver?: string[];
  wait: string;
  secrets?: "keychain" | "file";
  githubApi?: string;
  slackApi?: string;
  github: boolean;
  slack: boolean;
  test: boolean;
  service: boolean;
}

/** What each step is given. A step reads the config afresh, and saves what it has settled before the next begins. */
export interface Setup {
  home: Home;
  flags: InitFlags;
  talk: Dialogue;
}
