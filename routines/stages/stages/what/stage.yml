model: middle
effort: medium
budget: 4
inputs: []
outputs: [intent.md, scope.md, success-metrics.md, open-questions.md, handoff.md, questions.md]
checks: [sources]
