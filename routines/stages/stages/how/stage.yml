model: large
effort: high
budget: 8
inputs: [what]
outputs: [design.md, contracts.md, risks.md, test-strategy.md, handoff.md, questions.md]
checks: [sources, components]
