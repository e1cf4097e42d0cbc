/** System fonts only, since the page loads nothing from outside. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f6f2, #12151c);
  --card: light-dark(#fff, #1a1e28);
  --ink: light-dark(#1d212b, #e4e6ec);
  --faint: light-dark(#596070, #a0a7b8);
  --rule: light-dark(#dcdad2, #333a4a);
  --link: light-dark(#1f4fb8, #93b6ff);
  --good: light-dark(#14672f, #7fd99a);
  --good-wash: light-dark(#dff3e3, #173222);
  --bad: light-dark(#ab1f24, #ff9d9a);
  --bad-wash: light-dark(#fce5e3, #411e22);
  --lamp: light-dark(#7d5200, #f5c563);
  --lamp-wash: light-dark(#fdeec5, #3d3013);
  --wash: light-dark(#eceae3, #262c39);
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header, main { max-width: 58rem; margin: auto; padding: .75rem 1rem }
main { padding-bottom: 3rem }
header, nav, .bar, .answers, .legend { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1.25rem }
header > b { color: var(--lamp); font-size: 1.2rem }
h1 { font-size: 1.4rem; margin: 0 0 .75rem }
h1 a { color: inherit; text-decoration-color: var(--rule) }
h2 { font-size: 1.15rem; margin: 1.5rem 0 .5rem }
h3 { font-size: 1rem; margin: 1rem 0 .25rem }
p, ul, dl { margin: .5rem 0 }
ul { padding-left: 1.25rem }
p, li, dd { white-space: pre-line }
a { color: var(--link); text-underline-offset: .15em }
small, dt { color: var(--faint); font-weight: 400 }
small { font-size: .875rem }
time, h1 small { display: inline-block }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px }
code, pre { font: .85rem/1.5 ui-monospace, monospace }
code { background: var(--wash); border-radius: .25rem; padding: .05rem .25rem; white-space: pre-wrap }
pre { margin: .25rem 0; padding: .6rem .75rem; background: var(--wash); border-radius: .4rem; white-space: pre-wrap; tab-size: 4 }
dl { display: grid; grid-template-columns: 7rem 1fr; gap: .2rem 1rem; margin-top: .75rem; padding-top: .75rem; border-top: 1px solid var(--rule) }
dd { margin: 0 }
.timeline { grid-template-columns: max-content 1fr; row-gap: .5rem; border: 0; padding: 0; font-variant-numeric: tabular-nums }
.good { color: var(--good) }
.bad { color: var(--bad) }

nav a { padding: .4rem 0; text-decoration: none }
nav a:hover { text-decoration: underline }
nav [aria-current=page] { color: var(--ink); font-weight: 600; box-shadow: 0 2px var(--lamp) }
.tabs { column-gap: 1rem; margin-bottom: 1rem; border-bottom: 1px solid var(--rule) }
.bar { justify-content: space-between }
.bar form { display: flex; gap: .5rem }

.card, .fold { margin: .75rem 0; background: var(--card); border: 1px solid var(--rule); border-radius: .5rem }
.card { padding: .85rem 1rem }
.card > :first-child { margin-top: 0 }
.card > :last-child { margin-bottom: 0 }
.card.asked { border-left: 4px solid var(--lamp) }
.card.trouble { border-left: 4px solid var(--bad) }
summary { cursor: pointer }
.fold > summary { padding: .6rem .85rem }
.fold > div, .fold > p { padding: 0 1rem .5rem }
.fold > pre { margin: 0; background: none; border-top: 1px solid var(--rule); border-radius: 0 }
.diff { padding: 0 }
.diff span { display: block; padding: 0 .75rem }
.diff .added { background: var(--good-wash); color: var(--good) }
.diff .removed { background: var(--bad-wash); color: var(--bad) }
.diff .hunk, .diff .header { background: var(--wash); color: var(--faint) }

button, input, textarea, .answers summary { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--faint); border-radius: .4rem; padding: .5rem 1rem }
input, textarea { padding-inline: .6rem; min-width: 0 }
textarea { display: block; width: 100%; margin: .25rem 0 .5rem }
button, .answers summary { cursor: pointer; font-weight: 600; white-space: nowrap }
button.approve, button.answer, button.revise { background: var(--good); border-color: var(--good); color: var(--card) }
button.reject { background: var(--bad); border-color: var(--bad); color: var(--card) }
.answers { margin-top: 1rem; gap: .6rem }
.answers > a { margin-right: auto }
.answers summary { display: inline-block }
.answers details[open], .answers > form:only-child { flex-basis: 100% }
.answers details form { margin-top: .5rem }

.badge { padding: .1rem .55rem; border-radius: 1rem; font-size: .8rem; font-weight: 600; text-align: center; vertical-align: middle; white-space: nowrap }
.badge, .mark { background: var(--wash); color: var(--faint) }
.badge.done, .mark.applied { background: var(--good-wash); color: var(--good) }
.badge.waiting, .badge.interrupted, .mark.asking { background: var(--lamp-wash); color: var(--lamp) }
.badge.failed, .mark.failed { background: var(--bad-wash); color: var(--bad) }
.badge.running, .mark.unfinished { color: var(--link) }
.runs, .legend { list-style: none; padding: 0 }
.runs li { display: grid; grid-template-columns: 6rem 1fr; align-items: baseline; gap: .75rem; padding: .4rem 0; border-top: 1px solid var(--rule) }
.runs small { display: block }

.nights { width: 100%; margin-top: 1rem; border-spacing: 3px; table-layout: fixed }
.nights thead td { width: 26% }
.nights thead th { font-size: .85rem; line-height: 1.2 }
.nights thead small { display: block; font-size: .7rem }
.nights tbody th { text-align: left }
.nights td, .nights th { padding: 0 }
.mark { display: block; height: 2rem; line-height: 2rem; border-radius: .3rem; font-weight: 700; text-align: center; text-decoration: none; white-space: nowrap }
.mark:empty { background: none; border: 1px solid var(--wash) }
.mark.missed { background: none; color: var(--bad); box-shadow: inset 0 0 0 2px var(--bad) }
.mark sub { font-size: .65rem; line-height: 0 }
.legend li { display: flex; gap: .4rem; color: var(--faint); font-size: .875rem }
.legend .mark { width: 1.4rem; height: 1.4rem; line-height: 1.4rem }

@media (max-width: 40rem) {
  :root { font-size: 93.75% }
  h1 { font-size: 1.15rem }
  input, textarea { font-size: 16px }
  button, .answers summary { padding-inline: .7rem }
  .card { padding-inline: .75rem }
  dl, .timeline { display: block }
  dt { font-size: .875rem }
  dd { margin-bottom: .4rem }
  .answers > a { flex-basis: 100% }
  .nights, .nights thead, .nights tbody { display: block }
  .nights tr { display: grid; grid-template-columns: repeat(14, minmax(0, 1fr)); gap: 2px }
  .nights thead td { display: none }
  .nights tbody th { grid-column: 1 / -1; margin-top: .6rem }
}
`;
