# With no budget of its own, Build is held to the sum in the plan's budget.yml.
model: middle
effort: high
parallel: 2
inputs: [what, how]
outputs: [handoff.md]
checks: [sources]
