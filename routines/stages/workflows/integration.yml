description: Connecting to another service or system.
order: [what, how, plan, build, watch]
gates:
  what: human
  how: auto
  plan: human
  build: auto
  watch: human
depth: deep
budget: 30
guidance: >-
  Take the other side's contract from its documentation, never from memory. Cover credentials, timeouts,
  retries, rate limits, duplicates and the other side being down. Tests use a local stand-in and no network.
