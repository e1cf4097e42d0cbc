description: A fault whose cause is not yet known.
order: [what, how, plan, build, watch]
gates:
  what: human
  how: auto
  plan: human
  build: auto
  watch: human
depth: light
budget: 10
guidance: >-
  Reproduce the fault before explaining it, and keep the symptom apart from the cause. Look for the same
  mistake elsewhere. The first story adds a test that fails without the fix.
