// Plays the story. The page that holds it hears "shotlock:shot", "shotlock:line", "shotlock:choice" and
// "shotlock:ending" on document.
"use strict";

// A line waits this many seconds at most for a sound that is slow to end.
const LATE_SOUND = 3;
const element = (id) => document.getElementById(id);
const isOn = (id) => element(id).getAttribute("aria-pressed") === "true";
const phase = () => document.body.dataset.phase;
const music = STORY.music && Object.assign(new Audio(STORY.music.file), { loop: !STORY.music.in_step });
const start = (player) => player?.play().catch(() => {});
let now = null;
let shownPhase = null;

function make(tag, text, ...children) {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  made.prepend(...children);
  return made;
}

function tell(what, state, detail) {
  document.dispatchEvent(new CustomEvent(`shotlock:${what}`, { detail: { ...detail, state: Object.fromEntries(state) } }));
}

// Each button is its words with what it does. One that does nothing is shown as closed.
function setPhase(name, state, { buttons = [], focus = 0, heading = "", about = "", question = "" } = {}) {
  shownPhase = [name, state, { buttons, focus, heading, about, question }];
  document.body.dataset.phase = name;
  element("skip").disabled = name !== "playing";
  element("pause").disabled = name !== "playing" && name !== "choosing";
  for (const [id, text] of Object.entries({ heading, about, question })) element(id).textContent = translated(text);
  element("state").replaceChildren(...[...state].flatMap(([variable, value]) => [make("dt", variable), make("dd", value)]));
  let digit = 0;
  const button = ([words, onclick]) => {
    const key = name === "choosing" && onclick ? make("kbd", ++digit) : "";
    return Object.assign(make("button", translated(words), key), { onclick, disabled: !onclick, dir: "auto" });
  };
  element("choices").replaceChildren(...buttons.map(button));
  element("choices").children[focus]?.focus();
}

function fail() {
  const about = `${now.variant.file} is missing or damaged.`;
  setPhase("failed", now.state, { buttons: [["Go on", goOnWithoutPicture]], heading: "This shot cannot be played", about });
}

function goOnWithoutPicture() {
  setPhase("playing", now.state);
  endPicture();
}

function show(video) {
  const { offers, usual } = now.ways;
  showVideo(video, [now.video, now.idle, ...[...offers, usual].filter((exit) => exit?.shot).map(videoFor)]);
}

function play({ shot, state, said = now.said }) {
  for (const player of [now?.video, now?.idle, now?.line?.sound]) player?.pause();
  save({ shot, state, said });
  const [variant, video, heard] = [variantFor(shot, state), videoFor({ shot, state }), [...said]];
  const withSound = (line) => ({ ...line, sound: line.file && new Audio(address(line.file)) });
  const lines = conversation(shot, state, heard).map(withSound);
  const idle = variant.idle && Object.assign(videoOf(variant.idle, shot), { loop: true, muted: true, currentTime: 0 });
  const saidBefore = phase() === "playing" && now?.lastLine;
  now = { shot, state, variant, video, idle, lines, said: heard, ways: waysOn(shot, state), line: null, isOver: false };
  now.lastLine = lines.at(-1);
  now.lastWords = now.lastLine ?? (variant.captions.length > 0 ? { words: variant.captions.at(-1).text } : saidBefore || {});
  Object.assign(document.body.dataset, { shot: shot.id, variant: variant.name });
  element("pause").setAttribute("aria-pressed", false);
  setPhase("playing", state);
  tell("shot", state, { shot: shot.id, variant: variant.name });
  if (video.error) return fail();
  Object.assign(video, { currentTime: 0, muted: isOn("mute") });
  [video, music].forEach(start);
}

function endPicture() {
  now.isOver = true;
  if (!now.line) sayNextLine();
  if (now.isOver && phase() !== "ended") start(now.idle);
}

function sayNextLine() {
  now.line?.sound?.pause();
  now.line = now.lines.shift();
  if (!now.line) return now.isOver && finish();
  if (now.line.sound) start(Object.assign(now.line.sound, { muted: isOn("mute") }));
  tell("line", now.state, { speaker: now.line.speaker, words: now.line.words });
}

function take(exit) {
  if (phase() === "choosing") tell("choice", exit.state, { words: exit.words, to: exit.shot.id });
  play(exit);
}

function finish() {
  const [{ offers, usual }, later] = [now.ways, changed(now.state, now.shot.changes)];
  if (!usual) {
    const ending = now.shot.ending ?? "";
    kept("place", null);
    setPhase("ended", later, { buttons: [["Play again", restart]], heading: ending || "The end" });
    music?.pause();
    return tell("ending", later, { ending });
  }
  if (offers.length === 0) return take(usual);
  const buttons = offers.map((exit) => [exit.words, exit.shot && (() => take(exit))]);
  const focus = offers.indexOf(usual.words ? usual : offers.find((exit) => exit.shot));
  now.timeLeft = now.shot.timer;
  setPhase("choosing", later, { buttons, focus, question: now.shot.question ?? "" });
}

function restart() {
  if (music) music.currentTime = 0;
  play({ shot: STORY.shots[0], state: startState(), said: [] });
}

function passTime(seconds) {
  if (phase() === "choosing" && now.timeLeft) {
    now.timeLeft -= seconds;
    if (now.timeLeft <= 0) take(now.ways.usual);
  } else if (phase() === "playing" && now.line) {
    const { sound, seconds: left } = Object.assign(now.line, { seconds: now.line.seconds - seconds * now.video.playbackRate });
    if (left <= 0 && (!sound || sound.paused || sound.error || left < -LATE_SOUND)) sayNextLine();
  } else if (phase() === "playing" && now.lines.length > 0 && now.video.currentTime >= now.variant.conversation_start) {
    sayNextLine();
  }
}

// Each change of file costs the picture a moment. The music gives that back slowly, and jumps only after a skip.
function keepMusicInStep(seconds) {
  const ahead = music.currentTime - (now.variant.start + seconds);
  if (Math.abs(ahead) > 0.4) music.currentTime -= ahead;
  else music.playbackRate = Math.abs(ahead) < 0.03 ? 1 : 1 - Math.sign(ahead) * 0.04;
}

function showCaption({ speaker = "", words = "" }) {
  const name = speaker && `${translated(speaker)}: `;
  if (element("caption").textContent === name + translated(words)) return;
  element("caption").replaceChildren(...[name && make("cite", name), translated(words)].filter(Boolean));
}

function drawFrame(time, earlier = time) {
  // A page that was hidden draws no frames, and the story waits for it.
  if (!isOn("pause")) passTime(Math.min(time - earlier, 250) / 1000);
  const seconds = phase() === "playing" && !now.isOver ? now.video.currentTime : -1;
  const cue = now?.variant.captions.find(({ start, end }) => start <= seconds && seconds < end);
  const prompt = phase() === "choosing" && !now.shot.question ? now.lastWords : {};
  showCaption(isOn("captions") ? (now?.line ?? (cue ? { words: cue.text } : prompt)) : {});
  const isTimed = phase() === "choosing" && now.shot.timer;
  Object.assign(element("timer"), { hidden: !isTimed, value: isTimed ? now.timeLeft / now.shot.timer : 1 });
  const isSpoken = cue || now?.line || now?.variant.speech.some(([start, end]) => start <= seconds && seconds < end);
  if (music) music.volume += ((isSpoken ? STORY.music.ducked : STORY.music.volume) - music.volume) / 8;
  if (STORY.music?.in_step && seconds >= 0 && !music.seeking && !music.ended) keepMusicInStep(seconds);
  requestAnimationFrame((next) => drawFrame(next, time));
}

function showLanguage() {
  document.title = translated(STORY.title) || document.title;
  element("words").lang = language;
  for (const label of document.querySelectorAll("[data-text]")) label.textContent = translated(label.dataset.text);
  setPhase(...shownPhase);
}

const toggle = (id, then) => () => {
  element(id).setAttribute("aria-pressed", !isOn(id));
  then?.(isOn(id));
};
const players = () => [now?.isOver ? now.idle : now?.video, !now?.line?.sound?.ended && now?.line?.sound, music].filter(Boolean);
const CONTROLS = {
  pause: toggle("pause", (on) => players().forEach((it) => (on ? it.pause() : start(it)))),
  skip: () => {
    if (isOn("pause")) CONTROLS.pause();
    now.line?.sound?.pause();
    Object.assign(now, { line: null, lines: [] });
    if (!now.isOver) show(now.video);
    now.video.pause();
    if (now.video.duration) now.video.currentTime = now.video.duration - 0.01;
    endPicture();
  },
  captions: toggle("captions"),
  "show-state": toggle("show-state", (on) => (element("state").hidden = !on)),
  mute: toggle("mute", (on) => players().forEach((it) => (it.muted = on))),
  restart,
  fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen?.()),
};

// A video's events do not bubble, so they are caught on their way down.
const onVideo = (event, act) => element("pictures").addEventListener(event, ({ target }) => now && act(target), true);
onVideo("playing", (video) => (video === now.video || video === now.idle) && show(video));
onVideo("ended", (video) => video === now.video && !now.isOver && endPicture());
onVideo("error", (video) => video === now.video && fail());
const hurryLine = () => phase() === "playing" && now.line && !isOn("pause") && sayNextLine();
element("pictures").onclick = hurryLine;

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === element("language")) return;
  const buttons = [...element("choices").querySelectorAll(":enabled")];
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  // A choice always has the focus, and Space must still stop its timer.
  const pausesTimer = event.key === " " && phase() === "choosing" && now.shot.timer;
  const isOnAButton = !pausesTimer && [" ", "Enter"].includes(event.key) && document.activeElement.matches("button");
  const control = [...document.querySelectorAll("nav button:not([hidden])")].find((it) => it.dataset.key === event.key.toLowerCase());
  const line = event.key === "Enter" && now?.line ? element("pictures") : null;
  const pressed = isOnAButton || event.repeat ? null : (control ?? line ?? buttons[Number(event.key) - 1]);
  if (!(pressed || pausesTimer || (step && buttons.length))) return;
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
element("language").append(new Option("Original", ""), ...LANGUAGES.map((code) => new Option(nameOfLanguage(code), code)));
Object.assign(element("language"), { value: language, hidden: LANGUAGES.length === 0 });
element("language").onchange = ({ target }) => {
  kept("language", (language = target.value));
  target.blur();
  showLanguage();
};
element("show-state").hidden = STORY.variables.length === 0 || !new URLSearchParams(location.search).has("author");
if (music) music.volume = STORY.music.volume;
videoFor({ shot: STORY.shots[0], state: startState() }).classList.add("shown");
const place = saved();
const isBegun = place && (place.shot !== STORY.shots[0] || [...startState()].some(([name, value]) => place.state.get(name) !== value));
const beginnings = isBegun ? [["Continue", () => play(place)], ["Start again", restart]] : [["Play", restart]];
shownPhase = ["title", startState(), { buttons: beginnings, heading: STORY.title, about: STORY.logline }];
showLanguage();
requestAnimationFrame(drawFrame);
