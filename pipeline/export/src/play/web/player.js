// Plays the story. The page that holds it hears "shotlock:shot", "shotlock:choice" and "shotlock:ending" on document.
"use strict";

const element = (id) => document.getElementById(id);
const isOn = (id) => element(id).getAttribute("aria-pressed") === "true";
const videos = new Map();
const music = STORY.music && Object.assign(new Audio(STORY.music.file), { loop: !STORY.music.in_step });
let now = null;

function make(tag, text, ...children) {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  made.prepend(...children);
  return made;
}

function tell(what, state, detail) {
  document.dispatchEvent(new CustomEvent(`shotlock:${what}`, { detail: { ...detail, state: Object.fromEntries(state) } }));
}

function videoFor({ shot, state }) {
  const { file } = variantFor(shot, state);
  if (!videos.has(file)) {
    const src = file.split("/").map(encodeURIComponent).join("/");
    const video = Object.assign(document.createElement("video"), { src, preload: "auto", playsInline: true });
    video.setAttribute("aria-label", shot.sentence || `Shot ${shot.id}`);
    video.onplaying = () => show(video);
    video.onended = () => video === now?.video && finish();
    video.onerror = () => video === now?.video && fail(file);
    element("pictures").append(video);
    videos.set(file, video);
  }
  return videos.get(file);
}

// The last picture stays until the next is there, and all that can follow is loaded meanwhile.
function show(video) {
  if (video !== now.video) return;
  const wanted = [video, ...exits(now.shot, now.state).map(videoFor)];
  for (const [file, other] of videos) {
    other.classList.toggle("shown", other === video);
    other.setAttribute("aria-hidden", other !== video);
    if (!wanted.includes(other)) {
      videos.delete(file);
      other.removeAttribute("src");
      other.load();
      other.remove();
    }
  }
}

function setPhase(phase, state, buttons = [], heading = "", about = "") {
  document.body.dataset.phase = phase;
  for (const id of ["pause", "skip"]) element(id).disabled = phase !== "playing";
  element("heading").textContent = heading;
  element("about").textContent = about;
  element("state").replaceChildren(...[...state].flatMap(([name, value]) => [make("dt", name), make("dd", value)]));
  const button = ([words, onclick], at) =>
    Object.assign(make("button", words, phase === "choosing" ? make("kbd", at + 1) : ""), { onclick });
  element("choices").replaceChildren(...buttons.map(button));
  element("choices").firstChild?.focus();
}

function fail(file) {
  setPhase("failed", now.state, [["Go on", finish]], "This shot cannot be played", `${file} is missing or damaged.`);
}

function play({ shot, state }) {
  now?.video.pause();
  const [variant, video] = [variantFor(shot, state), videoFor({ shot, state })];
  now = { shot, state, variant, video };
  Object.assign(document.body.dataset, { shot: shot.id, variant: variant.name });
  element("pause").setAttribute("aria-pressed", false);
  setPhase("playing", state);
  tell("shot", state, { shot: shot.id, variant: variant.name });
  if (video.error) return fail(variant.file);
  Object.assign(video, { currentTime: 0, muted: isOn("mute") });
  video.play().catch(() => {});
  music?.play().catch(() => {});
}

function finish() {
  const [onward, later] = [exits(now.shot, now.state), changed(now.state, now.shot.changes)];
  if (onward.length === 0) {
    const ending = now.shot.ending ?? "";
    setPhase("ended", later, [["Play again", restart]], ending || "The end");
    music?.pause();
    return tell("ending", later, { ending });
  }
  if (!onward[0].words) return play(onward[0]);
  const choose = (exit) => () => {
    tell("choice", exit.state, { words: exit.words, to: exit.shot.id });
    play(exit);
  };
  setPhase("choosing", later, onward.map((exit) => [exit.words, choose(exit)]));
}

function restart() {
  if (music) music.currentTime = 0;
  play({ shot: STORY.shots[0], state: startState() });
}

// Each change of file costs the picture a moment. The music gives that back slowly, and jumps only after a skip.
function keepMusicInStep(seconds) {
  const ahead = music.currentTime - (now.variant.start + seconds);
  if (Math.abs(ahead) > 0.4) music.currentTime -= ahead;
  else music.playbackRate = Math.abs(ahead) < 0.03 ? 1 : 1 - Math.sign(ahead) * 0.04;
}

function followCaptions() {
  const seconds = document.body.dataset.phase === "playing" ? now.video.currentTime : -1;
  const said = now?.variant.captions.find(({ start, end }) => start <= seconds && seconds < end)?.text ?? "";
  const text = isOn("captions") ? said : "";
  if (element("caption").textContent !== text) element("caption").textContent = text;
  const isSpoken = said || now?.variant.speech.some(([start, end]) => start <= seconds && seconds < end);
  if (music) music.volume += ((isSpoken ? STORY.music.ducked : STORY.music.volume) - music.volume) / 8;
  if (STORY.music?.in_step && seconds >= 0 && !music.seeking && !music.ended) keepMusicInStep(seconds);
  requestAnimationFrame(followCaptions);
}

const toggle = (id, then) => () => {
  element(id).setAttribute("aria-pressed", !isOn(id));
  then?.(isOn(id));
};
const eachPlayer = (act) => [now?.video, music].filter(Boolean).forEach(act);
const CONTROLS = {
  pause: toggle("pause", (on) => eachPlayer((it) => (on ? it.pause() : it.play().catch(() => {})))),
  skip: () => {
    element("pause").setAttribute("aria-pressed", false);
    show(now.video);
    now.video.pause();
    if (now.video.duration) now.video.currentTime = now.video.duration - 0.01;
    finish();
  },
  captions: toggle("captions"),
  "show-state": toggle("show-state", (on) => (element("state").hidden = !on)),
  mute: toggle("mute", (on) => eachPlayer((it) => (it.muted = on))),
  restart,
  fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen?.()),
};

document.addEventListener("keydown", (event) => {
  const buttons = [...element("choices").children];
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const isOnAButton = event.key === " " && document.activeElement.matches("button");
  const control = [...document.querySelectorAll("nav button")].find((it) => it.dataset.key === event.key.toLowerCase());
  const pressed = isOnAButton || event.repeat ? null : (control ?? buttons[Number(event.key) - 1]);
  if (event.ctrlKey || event.metaKey || event.altKey || !(pressed || (step && buttons.length))) return;
  event.preventDefault();
  if (pressed) pressed.click();
  else buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length).focus();
});

for (const [id, act] of Object.entries(CONTROLS)) {
  element(id).onclick = (event) => {
    // A button that kept the focus after a click would take the next Space.
    if (event.detail) element(id).blur();
    act();
  };
}
document.title = STORY.title || document.title;
element("show-state").hidden = STORY.variables.length === 0;
if (music) music.volume = STORY.music.volume;
videoFor({ shot: STORY.shots[0], state: startState() }).classList.add("shown");
setPhase("title", startState(), [["Play", restart]], STORY.title, STORY.logline);
followCaptions();
