model: middle
effort: medium
budget: 4
inputs: [what, how]
outputs: [epics/, stories/, waves.yml, budget.yml, handoff.md, questions.md]
checks: [sources, plan]
