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

// A player's first use must come before any WebAssembly is compiled. `players.rs` says why.
for (const player of document.getElementById("players").children) {
  player.play().catch(() => {});
  player.pause();
}

window.showCrash = showCrash;
start().catch((error) => showCrash(String(error)));
