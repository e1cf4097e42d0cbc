import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { scrub } from "../base/scrub.ts";
import { printable } from "../base/text.ts";
import { timestamp } from "../base/time.ts";
import { Document, withFolderLock } from "./document.ts";
import { makeFolder } from "./durable.ts";
import { isHeld, withLock } from "./lock.ts";
import { agentCalls, type CallRecord } from "./records/agent.ts";
import { type Checkpoint, checkpoint, type Ending, type Spent, spent } from "./records/checkpoint.ts";
import { type Listing, listing } from "./records/listing.ts";
import { type Notice, notices } from "./records/notice.ts";
import { type Proposal, proposals } from "./records/proposal.ts";
import { type StoredReport, storedReport, type Work, work } from "./records/work.ts";

/** The folder of one run. */
export class RunStore {
  readonly id: string;
  readonly folder: string;
  readonly logDir: string;
  /** What the run said as it went. */
  readonly progressLog: string;
  /** Held while the run works. Deciding never needs it. */
  readonly workLock: string;
  /** Held while effects are applied and notices sent, so that neither is done twice. */
  readonly errandLock: string;
  /** Held while it waits its turn for a resource, which is not working time. */
  readonly queueLock: string;

  constructor(id: string, folder: string) {
    this.id = id;
    this.folder = folder;
    this.logDir = `${folder}/logs`;
    this.progressLog = `${folder}/logs/run.log`;
    this.workLock = `${folder}/.work.lock`;
    this.errandLock = `${folder}/.errand.lock`;
    this.queueLock = `${folder}/.queue.lock`;
  }

  // Getters, so that listing many runs makes only the documents that are read.
  get checkpoint(): Document<Checkpoint> {
    return new Document(`${this.folder}/checkpoint.json`, () => checkpoint);
  }

  /** For reading only: it is a part of the checkpoint's file. */
  get listing(): Pick<Document<Listing>, "read"> {
    return new Document(`${this.folder}/checkpoint.json`, () => listing);
  }

  get work(): Document<Work> {
    return new Document(`${this.folder}/work.json`, () => work, { empty: () => ({ steps: [], checks: [] }) });
  }

  /** Where agents keep the sessions of unfinished calls. */
  get sessionDir(): string {
    return `${this.folder}/agents`;
  }

  get agents(): Document<CallRecord[]> {
    return new Document(`${this.folder}/agents.json`, () => agentCalls, { empty: () => [] });
  }

  get spent(): Document<Spent> {
    return new Document(`${this.folder}/spent.json`, () => spent, {
      empty: () => ({ timeMs: 0, attempts: 0, atWork: false }),
    });
  }

  get proposals(): Document<Proposal[]> {
    return new Document(`${this.folder}/proposals.json`, () => proposals, { empty: () => [] });
  }

  get notices(): Document<Notice[]> {
    return new Document(`${this.folder}/notices.json`, () => notices, { empty: () => [] });
  }

  /** A place among the files that the owner may edit. */
  filesAt(path: string): string {
    return join(this.folder, "files", path);
  }

  report(index: number): Document<StoredReport> {
    return new Document(join(this.folder, `report-${index + 1}.json`), () => storedReport);
  }

  reports(): StoredReport[] {
    const found: StoredReport[] = [];
    while (this.report(found.length).exists()) found.push(this.report(found.length).read());
    return found;
  }

  isRunning(): boolean {
    return isHeld(this.workLock);
  }

  /** No other process changes any of the run's documents meanwhile. */
  together<T>(changes: () => T): T {
    return withFolderLock(this.folder, changes);
  }

  onErrand<T>(errand: () => Promise<T>): Promise<T> {
    return withLock(this.errandLock, errand);
  }

  /** The first ending stands. */
  end(ending: Omit<Ending, "at">): void {
    this.checkpoint.update((saved) => {
      saved.ending ??= { ...ending, at: timestamp() };
      saved.waiting = undefined;
    });
  }

  addEvent(text: string): void {
    this.checkpoint.update(({ events }) => events.push({ at: timestamp(), text }));
  }

  log(text: string): void {
    makeFolder(this.logDir);
    appendFileSync(this.progressLog, `${timestamp()} ${printable(scrub(text)).replaceAll("\n", " ")}\n`, {
      mode: 0o600,
    });
  }
}
