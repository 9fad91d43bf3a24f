// Finds a point of the first enabled element that matches and holds the text, or gives null while it is out of reach.
const [selector, text, [across, down], isForAClick] = arguments;
const first = () => [...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text) && !e.disabled);
const element = first();
if (!element) return null;
element.scrollIntoView({ block: "nearest", inline: "nearest" });
const box = element.getBoundingClientRect();
const point = [box.x + box.width * across, box.y + box.height * down];
if (!element.contains(document.elementFromPoint(...point))) return null;
if (!isForAClick) return point;

// A reply can move the element before the pointer gets there. Such a click is kept from the page, and is tried again.
const guard = new AbortController();
let hasMissed;
function watch(event) {
  hasMissed ??= !element.contains(event.target) && !first()?.contains(event.target);
  if (!hasMissed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
for (const name of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "contextmenu"]) {
  addEventListener(name, watch, { capture: true, signal: guard.signal });
}
window.clickHasMissed = () => {
  guard.abort();
  return hasMissed;
};
return point;
