description: Moving data or code from one form or platform to another.
order: [what, how, plan, build, watch]
gates:
  what: auto
  how: auto
  plan: auto
  build: human
  watch: human
depth: deep
budget: 60
guidance: >-
  Count what has to move. Add the new form, move across, and only then remove the old, so that the work can
  stop after any story. Say how each step is undone, and how anyone would know that nothing was lost.
