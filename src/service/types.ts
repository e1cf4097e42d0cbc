import type { Schedule } from "../schedule/period.ts";

export type ServiceKind = "launchd" | "systemd";

export interface ServiceSpec {
  home: string;
  /** The absolute path of dist/sereno.js. */
  script: string;
  schedules: Schedule[];
  /** Also keep `sereno serve` alive, for Slack's buttons. */
  listens: boolean;
  /** The repositories on this machine. */
  sources?: string[];
  env: NodeJS.ProcessEnv;
}

/** How the installed service starts sereno. */
export interface Start {
  /** The launcher, node and the script. */
  program: string[];
  /** The variables that it sets. */
  env: Record<string, string>;
}

/** Something that would spoil a night. */
export interface Warning {
  message: string;
  remedy: string;
}

export interface ServiceFile {
  path: string;
  text: string;
}

/** What the files depend on besides the spec. */
export interface Machine {
  kind: ServiceKind;
  userHome: string;
  configHome: string;
  uid: number;
  node: string;
  timezone: string;
  now: Date;
}

export type Job = "tick" | "serve";

/** What to start and when, in no manager's terms. */
export interface Plan {
  jobs: Job[];
  schedules: Schedule[];
  env: Record<string, string>;
  command(job: Job): string[];
}

/** launchd or systemd, for one home. */
export interface Manager {
  /** Every file it may have written. The first exists in every installation. */
  paths: [string, ...string[]];
  files(plan: Plan): ServiceFile[];
  startOf(firstFile: string): Start;
  /** The variables that it gives every job. */
  baseEnv(): Promise<Record<string, string>>;
  /** Throws a Problem if the manager cannot be reached. */
  reach(): Promise<void>;
  isLoaded(job?: Job): Promise<boolean>;
  /** Starts the jobs whose files exist. */
  load(): Promise<void>;
  /** Stops every job, loaded or not. */
  unload(): Promise<void>;
  /** Has the manager forget removed files. */
  forget(): Promise<void>;
  warnings(spec: ServiceSpec): Promise<Warning[]>;
  notes: string[];
}
