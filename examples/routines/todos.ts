import { decodeText, defineRoutine, list, plural, z } from "sereno";

/** Changes nothing. It tells the owner of the TODOs that its last report did not have. */
export default defineRoutine({
  name: "todos",
  version: 1,
  async select({ snapshot, history }) {
    const todos: string[] = [];
    for (const path of (await snapshot.list()).filter((name) => /\.[jt]s$/.test(name))) {
      const text = decodeText((await snapshot.read(path)) ?? Buffer.alloc(0));
      for (const [todo] of text.matchAll(/\bTODO\b.*/g)) todos.push(`${path}: ${todo}`);
    }
    const last = [...history()].flatMap(({ reports }) => reports)[0];
    const known = z.array(z.string()).parse(last?.data ?? []);
    const added = todos.filter((todo) => !known.includes(todo));
    return {
      summary: plural(added.length, "new TODO"),
      blocks: list("New", added),
      data: todos,
      notify: added.length > 0,
    };
  },
  execute: async (run) => run.report(await run.select()),
});
