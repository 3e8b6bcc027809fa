import { markup } from "./markup.js";

export const STYLE = markup`
:root {
  color-scheme: light dark;
  --page: #fff; --text: #1c2128; --quiet: #59636e; --line: #d6dce2; --well: #f5f7f9;
  --pass: #19753a; --fail: #c21f2b; --warn: #8a5d00; --error: #7a45cf; --gone: #b9ecc5; --came: #ffc9c7;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12161c; --text: #e3e8ee; --quiet: #9aa5b1; --line: #333c47; --well: #1b212a;
    --pass: #56c875; --fail: #ff7b76; --warn: #e0b040; --error: #bd96ff; --gone: #1d5a30; --came: #7d2528;
  }
}
* { box-sizing: border-box; }
body { max-width: 66rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
.pass { --tone: var(--pass); } .fail { --tone: var(--fail); } .warn, .known { --tone: var(--warn); }
.error, .none { --tone: var(--error); } .skip { --tone: var(--quiet); }
header { border-left: .4rem solid var(--tone); padding: .1rem 1rem; }
h1 { margin: 0; color: var(--tone); font-size: 2rem; line-height: 1.2; }
h2 { margin: 2rem 0 .6rem; font-size: 1.15rem; }
h3, h4 { margin: .9rem 0 .25rem; font-size: inherit; }
h4, .quiet { color: var(--quiet); font-weight: normal; }
h4 { font-size: .85rem; }
p, ul { margin: .25rem 0; }
ul { padding-left: 1.2rem; }
code, pre { font: .87rem/1.45 ui-monospace, "DejaVu Sans Mono", monospace; }
pre { margin: 0; padding: .5rem .7rem; max-height: 22rem; overflow: auto; white-space: pre-wrap;
  background: var(--well); border-radius: .3rem; }
pre + pre { margin-top: 2px; }
.check { margin: .6rem 0; padding: .6rem 1rem; border: 1px solid var(--line); border-left: .25rem solid var(--tone); border-radius: .3rem; }
.check[open] { padding-bottom: 1rem; }
.check[open] > summary .gist, .check:not([open]) > summary .claim { display: none; }
.more { margin-top: .8rem; } .more > summary { color: var(--quiet); }
summary { cursor: pointer; }
summary code { font-weight: bold; }
.status { color: var(--tone); font-size: .75rem; font-weight: bold; text-transform: uppercase; letter-spacing: .04em; }
.pair { display: grid; margin-bottom: .8rem; grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); gap: 0 .7rem; }
mark { color: inherit; font-weight: bold; border-radius: .15rem; }
.expected mark { background: var(--gone); } .actual mark { background: var(--came); }
.trace pre { max-height: calc(4lh + 1rem); padding-block: 0; border-block: .5rem solid var(--well); }
.row { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 0 1rem; padding: .35rem 0; border-top: 1px solid var(--line); }
nav { display: flex; flex-wrap: wrap; gap: 0 1rem; } a { color: var(--tone); }
.families { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(11.5rem, 45%), 1fr)); gap: .4rem; }
.family { padding: .3rem .6rem; border: 1px solid var(--line); border-left: .25rem solid var(--tone); border-radius: .3rem; }
.family[open] { grid-column: 1 / -1; } .family[open] summary { margin-bottom: .3rem; }
.advice { margin-top: .5rem; } .advice::before { content: "→ "; color: var(--quiet); }
.diff { max-height: none; } .diff span { display: block; min-height: 1lh; padding-left: 2ch; text-indent: -2ch; }
.diff .expected { background: color-mix(in srgb, var(--gone) 40%, transparent); }
.diff .actual { background: color-mix(in srgb, var(--came) 40%, transparent); }
.changes .title, .changes .tool { font-weight: bold; } .changes .tool { margin-top: .6rem; }
.changes .way { margin: .2rem 0 0 2ch; } .changes .expected, .changes .actual { margin-left: 4ch; }
.changes .advice::before { content: none; } .changes mark { font-weight: normal; }
.tools { width: 100%; border-collapse: collapse; table-layout: fixed; }
.tools tr { border-top: 1px solid var(--line); }
.tools th, .tools td { padding: .4rem .6rem .4rem 0; text-align: left; vertical-align: top; }
.tools th:first-child { width: 26%; } .tools th:nth-child(2) { width: 30%; }
.tools pre { max-height: calc(5lh + 1rem); }
@media (max-width: 40rem) {
  .row, .tools, .tools tbody, .tools tr, .tools td, .tools th:first-child { display: block; width: auto; }
  .tools thead, .tools td:empty { display: none; } .tools td { padding: 0 0 .3rem; }
}
`;
