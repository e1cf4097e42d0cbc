description: Answering a question or choosing between options, with nothing built.
order: [what, how, plan, build, watch]
skip: [plan, build, watch]
gates:
  what: auto
  how: human
depth: standard
budget: 6
outputs:
  how: [decision-memo.md]
guidance: >-
  Nothing will be built. The result is How's decision-memo.md, one page: the question, the options with the
  evidence for each, one recommendation, and what would change it. Keep the other files to a few lines.
