description: New behaviour that a user will see.
order: [what, how, plan, build, watch]
gates:
  what: human
  how: auto
  plan: human
  build: auto
  watch: human
depth: standard
budget: 25
guidance: >-
  Keep to the smallest version that a user would thank you for, and leave the rest out of scope. Data saved by
  earlier versions must still load.
