description: An urgent, small fix whose cause is known.
order: [what, how, plan, build, watch]
skip: [how, plan]
gates:
  what: auto
  build: human
  watch: human
depth: light
budget: 5
guidance: >-
  Make the smallest change that stops the harm, with one test. Tidy nothing. Note the lasting fix as a
  follow-up, and say how to revert.
