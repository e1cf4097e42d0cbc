description: Closing a known vulnerability.
order: [what, how, plan, build, watch]
skip: [plan]
gates:
  what: auto
  how: auto
  build: human
  watch: human
depth: standard
budget: 10
guidance: >-
  Establish whether and where the flaw can be reached, and close every such path with the smallest change. Add
  a test that the bad input is refused. The text may become public: include no working exploit and no secret.
