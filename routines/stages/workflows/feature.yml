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
  Find the smallest version that a user would thank you for, and put the rest under Out. Say how data saved by
  earlier versions still loads.
