// Puts the real window's page to sleep, and lets `relay` make calls in its place. Returns the page's content policy.
const tauri = __TAURI__;
const [answers, followed] = [[], new Set()];
window.__TAURI__ = { ...tauri, core: { ...tauri.core, invoke: () => new Promise(() => {}) } };
window.requestAnimationFrame = () => 0;
document.body.style.display = "none";
for (const player of document.querySelectorAll("audio, video")) player.pause();

function follow(event) {
  if (followed.has(event)) return Promise.resolve();
  followed.add(event);
  return tauri.event.listen(event, ({ payload }) => answers.push({ event, payload })).then(() => {});
}

window.relay = (calls) => {
  for (const { id, event, command, message } of JSON.parse(calls)) {
    (event ? follow(event) : tauri.core.invoke(command, message)).then(
      (value) => answers.push({ id, value }),
      (error) => answers.push({ id, error }),
    );
  }
  return JSON.stringify(answers.splice(0));
};
return fetch("index.html").then((page) => page.headers.get("content-security-policy"));
