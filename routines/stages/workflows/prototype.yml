description: Trying out variants of a screen before building one.
order: [what, how, plan, build, watch]
skip: [plan, watch]
gates:
  what: auto
  how: auto
  build: human
depth: light
budget: 12
builds: prototype
guidance: >-
  The result is a throw-away page that helps the owner choose. Establish who uses the screen, for what, with
  which real data, and what the variants should disagree about.
