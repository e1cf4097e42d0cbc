model: small
effort: low
budget: 2
inputs: [what, how, build]
outputs: [cards/, handoff.md, questions.md]
checks: [sources, cards]
