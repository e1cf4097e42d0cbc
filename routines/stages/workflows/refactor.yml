description: A better structure with the same behaviour.
order: [what, how, plan, build, watch]
gates:
  what: human
  how: auto
  plan: human
  build: auto
  watch: human
depth: standard
budget: 20
guidance: >-
  Nothing that a caller can observe may change. Pin today's behaviour with tests before moving it, and never
  weaken a test to make a move pass. Every story leaves the checks green.
