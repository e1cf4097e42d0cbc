description: Writing or correcting documentation, with no change to code.
order: [what, how, plan, build, watch]
skip: [how, plan, watch]
gates:
  what: auto
  build: human
depth: light
budget: 6
guidance: >-
  Name the reader and what they are trying to do. Check every statement and example against the code. Where
  the two disagree, describe the code and report the difference. Change no code.
