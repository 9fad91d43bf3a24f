import start from "./page.js";

// After a panic the page's state cannot be trusted. The project is safe in the engine, so a reload is the cure.
function showCrash(message) {
  if (document.querySelector(".crash")) return;
  const add = (parent, tag, textContent, className = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
  const crash = add(document.body, "dialog", "", "dialog crash");
  add(crash, "h2", "The window has stopped");
  add(crash, "p", "Your work is saved, and the queue is still running.");
  add(crash, "pre", message);
  add(crash, "button", "Reload", "button primary").addEventListener("click", () => location.reload());
  crash.showModal();
}

// On a busy computer WebKitGTK can miss the end of its own buffering, and then waits for ever with the whole file at hand.
function restartIfPlaying({ target: player }) {
  if (player.paused) return;
  player.pause();
  player.play().catch(() => {});
}

for (const player of document.getElementById("players").children) {
  // A player's first use must come before any WebAssembly is compiled. `players.rs` says why.
  player.play().catch(() => {});
  player.pause();
  player.addEventListener("stalled", restartIfPlaying);
}

window.showCrash = showCrash;
start().catch((error) => showCrash(String(error)));
