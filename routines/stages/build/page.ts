// The prototype's one static page. The runner writes it, so the arrow keys work whatever the agent drew.
export interface Variant {
  name: string;
  idea: string;
  html: string;
}

/** Nothing may be fetched, by the page or by a variant. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; font-src data:";

/** A frame that has the focus gets the keys, so it passes them up, except from a field. */
const PASS_KEYS = `<script>addEventListener("keydown", (event) => {
  if (!event.target.closest?.("input, textarea, select, [contenteditable]")) parent.postMessage(event.key, "*");
});</script>`;

const SWITCH = `const variants = [...document.querySelectorAll("section")];
let shown = 0;
function press(key) {
  const step = key === "ArrowRight" ? 1 : key === "ArrowLeft" ? -1 : 0;
  shown = (shown + step + variants.length) % variants.length;
  variants.forEach((variant, index) => { variant.hidden = index !== shown; });
}
addEventListener("keydown", (event) => press(event.key));
addEventListener("message", (event) => press(event.data));`;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function pageOf(title: string, variants: Variant[]): string {
  const sections = variants.map(
    ({ name, idea, html }, index) => `<section${index > 0 ? " hidden" : ""}>
<header><button onclick="press('ArrowLeft')" aria-label="Previous variant">←</button> <button onclick="press('ArrowRight')" aria-label="Next variant">→</button>
<b>${index + 1} of ${variants.length}: ${escapeHtml(name)}</b> ${escapeHtml(idea)}</header>
<iframe title="${escapeHtml(name)}" sandbox="allow-scripts" srcdoc="${escapeHtml(html + PASS_KEYS)}"></iframe>
</section>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${escapeHtml(title)}</title>
<style>
body { margin: 0; font: 14px system-ui, sans-serif; }
section:not([hidden]) { display: flex; flex-direction: column; height: 100vh; }
header { padding: 8px 12px; background: #222; color: #fff; }
iframe { flex: 1; border: 0; }
</style>
${sections.join("\n")}
<script>
${SWITCH}
</script>
</html>
`;
}
