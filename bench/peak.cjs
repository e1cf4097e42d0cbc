// Preloaded into each Node process. Its own maxRSS would include that of the process that started it.
const { appendFileSync, readFileSync } = require("node:fs");

const file = process.env.BENCH_PEAKS;
process.on("exit", () => appendFileSync(file, `${/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status"))[1]}\n`));
