description: Looking back over merged work for problems that repeat.
order: [what, how, plan, build, watch]
skip: [what, how, plan, build, watch]
depth: light
budget: 3
routine: retro
