description: Moving to a newer version of a dependency or a runtime.
order: [what, how, plan, build, watch]
skip: [how]
gates:
  what: auto
  plan: auto
  build: auto
  watch: human
depth: light
budget: 8
guidance: >-
  Find each breaking change between the two versions, and each place here that it touches. Change the lockfile
  only through the package manager. Take up no new feature on the way.
