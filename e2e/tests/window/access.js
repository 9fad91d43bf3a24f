// The body of a function that lists what is on show with no accessible name, or with less contrast than WCAG AA asks.
const faults = new Set();
const describe = (element) => element.outerHTML.slice(0, 140);
const scope = document.querySelector('dialog[open]') ?? document.body;
const shown = [...scope.querySelectorAll('*')].filter((element) => element.getClientRects().length);

for (const control of shown.filter((element) => element.matches('button, input, select, textarea, a[href], [tabindex="0"]'))) {
  const own = control.matches('input, select, textarea') ? [] : [control.textContent];
  const labels = [...(control.labels ?? [])].map((label) => label.textContent);
  const named = document.getElementById(control.getAttribute('aria-labelledby'))?.textContent;
  if (![control.ariaLabel, named, ...labels, ...own].some((name) => name?.trim())) faults.add(`no name: ${describe(control)}`);
}

// A canvas reads every way that CSS has of writing a colour, and blends layers as the page does.
const swatch = Object.assign(document.createElement('canvas'), { width: 1, height: 1 }).getContext('2d');
const luminanceAfter = (layers) => {
  for (const [colour, opacity] of layers) {
    Object.assign(swatch, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
  }
  const linear = (level) => (level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = [...swatch.getImageData(0, 0, 1, 1).data].map(linear);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
};

const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
for (const element of shown.filter((element) => hasText(element) && !element.closest(':disabled'))) {
  const styles = [];
  for (let each = element; each; each = each.parentElement) styles.unshift(getComputedStyle(each));
  let opacity = 1;
  const behind = [['black', 1], ...styles.map((style) => [style.backgroundColor, (opacity *= style.opacity)])];
  const { color, visibility } = styles.at(-1);
  if (opacity === 0 || visibility === 'hidden' || color.endsWith(', 0)')) continue;
  const [dark, light] = [luminanceAfter(behind), luminanceAfter([[color, opacity]])].sort((a, b) => a - b);
  const contrast = (light + 0.05) / (dark + 0.05);
  if (contrast < 4.5) faults.add(`contrast ${contrast.toFixed(2)}: ${describe(element)}`);
}
return [...faults];
