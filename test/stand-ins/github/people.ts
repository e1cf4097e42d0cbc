// What people and CI do to a repository, for tests to call.
import type { Files } from "./git.ts";
import { type Merge, mergePull, type NewPull, openPull } from "./merging.ts";
import { OWNER, type Repo, without } from "./model.ts";
import {
  found,
  type Issue,
  isPull,
  type NewIssue,
  type Permission,
  type Pull,
  type Review,
  type Rules,
  type Signal,
} from "./records.ts";
import { pageOf } from "./shapes.ts";

interface NewReview {
  body?: string;
  commit?: string;
  comments?: { path: string; body: string; line?: number }[];
}

export function handleOf(repo: Repo) {
  const { hub, git } = repo;

  /** GitHub's times are whole seconds: step past the last one, so that the order of acts can be told. */
  function later(number: number): Issue {
    hub.clockOffset += 1000;
    return repo.issue(number);
  }

  const onBranches = <T>(work: () => Promise<T>): Promise<T> =>
    hub.inTurn(async () => {
      await repo.followBranches();
      const result = await work();
      await repo.followBranches();
      return result;
    });

  const commitOn = (branch: string, files: Files, message: string, isAmend: boolean): Promise<string> =>
    onBranches(async () => {
      const branches = await git.branches();
      const tip = found(branches.get(branch) ?? branches.get(repo.defaultBranch));
      const parents = isAmend ? await git.lines(["rev-parse", `${tip}^@`]) : [tip];
      const sha = await git.commitTree(await git.writeTree(tip, files), parents, message);
      await git.setRef(`heads/${branch}`, sha);
      return sha;
    });

  const setSignal =
    (list: Signal[]) =>
    (sha: string, name: string, state: string, text?: string, log?: string): void => {
      const index = list.findIndex((signal) => signal.sha === sha && signal.name === name);
      list[index < 0 ? list.length : index] = { id: hub.nextId(), sha, name, state, text, log, at: hub.now() };
    };

  function review(number: number, user: string, state: Review["state"], fields: NewReview = {}): Review {
    const pull = repo.pull(number);
    const { body = "", commit = pull.headSha, comments = [] } = fields;
    const made = { ...repo.write(pull, user, body), state, commit };
    pull.reviews.push(made);
    pull.reviewers = without(pull.reviewers, [user]);
    for (const { path, body, line = 1 } of comments) {
      pull.reviewComments.push({ ...repo.write(pull, user, body), reviewId: made.id, path, line, commit });
    }
    return made;
  }

  return {
    name: repo.name,
    gitUrl: `${pageOf(repo)}.git`,
    gitDir: git.dir,
    defaultBranch: repo.defaultBranch,
    get issues(): Issue[] {
      return repo.items.filter((item) => !isPull(item));
    },
    get pulls(): Pull[] {
      return repo.pulls;
    },
    issue: (number: number) => repo.issue(number),
    pull: (number: number) => repo.pull(number),

    addIssue: (fields: NewIssue = {}) => repo.addIssue(fields),
    editIssue: (number: number, fields: NewIssue, user = repo.issue(number).user) =>
      repo.edit(later(number), fields, user),
    label: (number: number, name: string, user = OWNER) =>
      repo.setLabels(later(number), [...repo.issue(number).labels, name], user),
    unlabel: (number: number, name: string, user = OWNER) =>
      repo.setLabels(later(number), without(repo.issue(number).labels, [name]), user),
    assign: (number: number, logins: string[]) => repo.setAssignees(repo.issue(number), logins, OWNER),
    comment: (number: number, user: string, body: string) => repo.comment(repo.issue(number), user, body),
    close: (number: number, reason?: string) => repo.setState(repo.issue(number), "closed", OWNER, reason),
    reopen: (number: number) => repo.setState(repo.issue(number), "open", OWNER),

    openPull: (fields: Partial<NewPull> & { head: string }, user = OWNER) =>
      onBranches(() => openPull(repo, { title: fields.head, base: repo.defaultBranch, ...fields }, user)),
    merge: (number: number, merge: Merge = {}) => onBranches(() => mergePull(repo, repo.pull(number), merge, OWNER)),
    review,
    setCheck: setSignal(repo.checks),
    setStatus: setSignal(repo.statuses),
    setRules: (rules: Rules, branch = repo.defaultBranch) => void repo.rules.set(branch, rules),
    setPermission: (login: string, permission: Permission) => void repo.permissions.set(login, permission),

    git: (...args: string[]) => git.run(args),
    branches: async () => Object.fromEntries(await git.branches()),
    commit: (branch: string, files: Files, message = "Change files") => commitOn(branch, files, message, false),
    forcePush: (branch: string, files: Files = {}) => commitOn(branch, files, `Rewrite ${hub.nextId()}`, true),
    deleteBranch: (branch: string) => onBranches(() => git.run(["update-ref", "-d", `refs/heads/${branch}`])),
  };
}
