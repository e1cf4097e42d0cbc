description: Making something measurably faster or smaller.
order: [what, how, plan, build, watch]
skip: [plan]
gates:
  what: human
  how: auto
  build: auto
  watch: human
depth: standard
budget: 20
guidance: >-
  Measure first: name the command, the input and today's figure. Change what the measurement points at, keep
  the results identical, and measure again in the same way. Claim no gain without both figures.
