// Lists the controls in the window's bars that are cut off, lie over another, or spill their words.
const faults = [];
const nameOf = (control) => control.getAttribute("aria-label") || control.textContent;
const bars = ".top-bar, .toolbar, .review-bar, .cut-transport, .check-findings > header";
for (const bar of document.querySelectorAll(bars)) {
  const edges = bar.getBoundingClientRect();
  const controls = [...bar.querySelectorAll("button, select, input")].filter((control) => control.offsetWidth);
  for (const control of controls) {
    const box = control.getBoundingClientRect();
    const isOnTopAt = (x) => control.contains(document.elementFromPoint(x, box.top + box.height / 2));
    if (box.left < edges.left || box.right > edges.right) {
      faults.push(`${nameOf(control)} is cut off`);
    } else if (!control.disabled && !(isOnTopAt(box.left + 3) && isOnTopAt(box.right - 3))) {
      faults.push(`${nameOf(control)} is covered`);
    } else if (control.matches("button") && control.scrollWidth > control.clientWidth + 1) {
      faults.push(`${nameOf(control)} spills its words`);
    }
  }
}
return faults;
