import dayjs from "dayjs";
import colors from "picocolors";
import wrap from "word-wrap";

const INDENT = " ".repeat(11);

export function formatNote({ id, text, done, dueAt }) {
  const body = wrap(text, { width: 60, indent: INDENT, trim: true }).trimStart();
  const due = dueAt ? colors.yellow(` (due ${dayjs(dueAt).format("D MMM YYYY")})`) : "";
  return `${done ? colors.green("[x]") : "[ ]"} ${colors.dim(id)} ${body}${due}`;
}
