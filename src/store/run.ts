import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { scrub } from "../base/scrub.ts";
import { printable } from "../base/text.ts";
import { timestamp } from "../base/time.ts";
import { Document, withFolderLock } from "./document.ts";
import { makeFolder } from "./durable.ts";
import { isHeld, withLock } from "./lock.ts";
import { type Checkpoint, checkpoint, type Ending, type Spent, spent } from "./records/checkpoint.ts";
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
  readonly checkpoint: Document<Checkpoint>;
  readonly work: Document<Work>;
  readonly spent: Document<Spent>;
  readonly proposals: Document<Proposal[]>;
  readonly notices: Document<Notice[]>;

  constructor(id: string, folder: string) {
    this.id = id;
    this.folder = folder;
    this.logDir = join(folder, "logs");
    this.progressLog = join(this.logDir, "run.log");
    this.workLock = join(folder, ".work.lock");
    this.errandLock = join(folder, ".errand.lock");
    this.queueLock = join(folder, ".queue.lock");
    this.checkpoint = new Document(join(folder, "checkpoint.json"), checkpoint);
    this.work = new Document(join(folder, "work.json"), work, { empty: () => ({ steps: [], checks: [] }) });
    this.spent = new Document(join(folder, "spent.json"), spent, {
      empty: () => ({ timeMs: 0, attempts: 0, atWork: false }),
    });
    this.proposals = new Document(join(folder, "proposals.json"), proposals, { empty: () => [] });
    this.notices = new Document(join(folder, "notices.json"), notices, { empty: () => [] });
  }

  /** A place among the files that the owner may edit. */
  filesAt(path: string): string {
    return join(this.folder, "files", path);
  }

  report(index: number): Document<StoredReport> {
    return new Document(join(this.folder, `report-${index + 1}.json`), storedReport);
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
