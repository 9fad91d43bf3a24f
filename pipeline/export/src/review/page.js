"use strict";

const element = (id) => document.getElementById(id);
const CUT = JSON.parse(element("cut").textContent);
const FPS = CUT.rate[0] / CUT.rate[1];
const STORE = `shotlock-review-${CUT.version}`;
const [video, canvas] = [element("video"), element("drawing")];

const review = stored() ?? { name: "", approved: false, notes: [], isSaved: true };
let frame = 0;
let tool = "pen";
// The note that is being written keeps the frame that it was begun on.
let draft = null;

// A browser may refuse a page from a file its storage. The notes then last until the page is closed, which it warns of.
function stored() {
  try {
    return JSON.parse(localStorage.getItem(STORE));
  } catch {
    return null;
  }
}

function keep(isSaved = false) {
  review.isSaved = isSaved;
  try {
    localStorage.setItem(STORE, JSON.stringify(review));
  } catch {}
  listNotes();
}

function make(tag, text, more = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, more);
}

function timecode(count) {
  const base = Math.max(1, Math.round(FPS));
  if (CUT.drops) {
    const skipped = base / 15;
    const [minute, tenMinutes] = [base * 60 - skipped, base * 600 - 9 * skipped];
    count += skipped * (9 * Math.floor(count / tenMinutes) + Math.floor(Math.max(0, (count % tenMinutes) - skipped) / minute));
  }
  const seconds = Math.floor(count / base);
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  return `${two(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}${CUT.drops ? ";" : ":"}${two(count % base)}`;
}

const shows = (clip, at) => clip.start <= at && at < clip.start + clip.frames;
const placementOf = (clip, at) => clip.take.placements[at - clip.start] ?? clip.take.placements[0];
const nameOf = (clip) => (clip.shot ? `Shot ${clip.shot}` : "Card");
const along = (at) => `${(100 * at) / CUT.frames}%`;

// The clip that is on top at a point of the picture.
function clipAt(at, [x, y] = [0.5, 0.5]) {
  const holds = ([left, top, width, height]) => left <= x && x <= left + width && top <= y && y <= top + height;
  const cover = CUT.covers.findLast((clip) => shows(clip, at) && clip.take && holds(placementOf(clip, at)));
  return cover ?? CUT.items.find((clip) => shows(clip, at));
}

function clipOf(note) {
  const points = note.marks.flatMap((mark) => (mark.tool === "arrow" ? mark.points.slice(-1) : mark.points));
  const middle = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return clipAt(note.frame, points.length ? middle : undefined);
}

function goTo(wanted) {
  video.pause();
  frame = Math.max(0, Math.min(CUT.frames - 1, wanted));
  // The middle of a frame is safe from any rounding of its time.
  video.currentTime = (frame + 0.5) / FPS;
  showFrame();
}

function playOrPause() {
  if (!video.paused) return goTo(frame);
  if (frame === CUT.frames - 1) goTo(0);
  video.play().catch(() => {});
}

function followPlaying() {
  if (video.paused) return;
  frame = Math.min(CUT.frames - 1, Math.floor(video.currentTime * FPS + 0.001));
  showFrame();
  requestAnimationFrame(followPlaying);
}

function showFrame() {
  element("timecode").textContent = timecode(frame);
  element("shot").textContent = nameOf(clipAt(frame));
  element("playhead").style.left = along(frame + 0.5);
  Object.assign(element("strip"), { ariaValueNow: frame, ariaValueText: timecode(frame) });
  element("caption").textContent = CUT.captions.find(({ start, end }) => start <= frame && frame < end)?.text ?? "";
  for (const row of element("notes").children) row.ariaCurrent = Number(row.dataset.frame) === frame;
  draw();
}

function draw() {
  [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
  const pen = Object.assign(canvas.getContext("2d"), { lineCap: "round", lineJoin: "round" });
  for (const mark of [...review.notes, draft].filter((note) => note?.frame === frame).flatMap((note) => note.marks)) {
    let line = mark.points.map(([x, y]) => [x * canvas.width, y * canvas.height]);
    const [[x0, y0], [x1, y1]] = [line[0], line.at(-1)];
    const back = Math.atan2(y0 - y1, x0 - x1);
    const barb = (turn) => [x1 + 16 * devicePixelRatio * Math.cos(back + turn), y1 + 16 * devicePixelRatio * Math.sin(back + turn)];
    if (mark.tool === "box") line = [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]];
    if (mark.tool === "arrow") line = [[x0, y0], [x1, y1], barb(-0.5), [x1, y1], barb(0.5)];
    pen.beginPath();
    line.forEach(([x, y]) => pen.lineTo(x, y));
    for (const [strokeStyle, width] of [["rgb(0 0 0 / 70%)", 6], ["#f7ae45", 3]]) {
      Object.assign(pen, { strokeStyle, lineWidth: width * devicePixelRatio }).stroke();
    }
  }
  canvas.style.cursor = clipAt(frame).take ? "" : "not-allowed";
  element("erase").disabled = !draft?.marks.length;
  element("add").textContent = draft && draft.frame !== frame ? `Add at ${timecode(draft.frame)}` : "Add the note";
}

function beginNote() {
  goTo(frame);
  const id = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
  draft ??= { id, frame, marks: [] };
}

function addNote() {
  const text = element("text").value.trim();
  if (draft && (text || draft.marks.length)) {
    review.notes.push({ ...draft, text, wants_change: element("change").checked });
    review.notes.sort((a, b) => a.frame - b.frame);
    keep();
  }
  [draft, element("text").value, element("change").checked] = [null, "", true];
  showFrame();
}

function removeNote(note) {
  review.notes.splice(review.notes.indexOf(note), 1);
  keep();
}

function editNote(note) {
  addNote();
  removeNote(note);
  [draft, element("text").value, element("change").checked] = [note, note.text, note.wants_change];
  element("text").focus();
}

function listNotes() {
  const row = (note) => {
    const where = `${timecode(note.frame)} · ${nameOf(clipOf(note))}${note.wants_change ? "" : " · comment"}`;
    const item = make("li", "", { onclick: () => goTo(note.frame) });
    item.dataset.frame = note.frame;
    item.append(make("button", where), make("button", "Edit", { onclick: () => editNote(note) }));
    item.append(make("button", "Delete", { onclick: () => removeNote(note) }), make("p", note.text || "A drawing"));
    return item;
  };
  element("notes").replaceChildren(...review.notes.map(row));
  element("pins").replaceChildren(...review.notes.map((note) => make("i", "", { style: `left: ${along(note.frame + 0.5)}` })));
  element("empty").hidden = review.notes.length > 0;
  Object.assign(element("approve"), { ariaPressed: review.approved, textContent: review.approved ? "✓ Approved" : "Approve" });
  element("status").textContent = review.isSaved ? "" : "Not saved yet";
  showFrame();
}

// A note as the studio reads it: on a frame of a take, with its drawing in fractions of that take.
function saved(note) {
  const clip = clipOf(note);
  const { id, text, wants_change, frame: at } = note;
  const onClip = { id, text, wants_change, frame: at, timecode: timecode(at), clip: clip.id, offset: at - clip.start, shot: clip.shot };
  if (!clip.take) return onClip;
  const [left, top, width, height] = placementOf(clip, at);
  const inTake = ([x, y]) => [clip.take.flip ? 1 - (x - left) / width : (x - left) / width, (y - top) / height];
  const marks = note.marks.map(({ tool, points }) => ({ tool, points: points.map((it) => inTake(it).map((share) => +share.toFixed(4))) }));
  return { ...onClip, take: { id: clip.take.id, hash: clip.take.hash, seconds: clip.take.frames[at - clip.start] / FPS, marks } };
}

function save() {
  addNote();
  const { name, approved } = review;
  const file = { shotlock_notes: CUT.format, title: CUT.title, cut: CUT.cut, name, approved, notes: review.notes.map(saved) };
  const download = `${[CUT.title, name, "notes"].filter(Boolean).join(" - ")}.json`;
  make("a", "", { download, href: URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" })) }).click();
  keep(true);
  element("status").textContent = "Saved to your downloads. Send that file back.";
}

function pointIn(target, event) {
  const { left, top, width, height } = target.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => Math.max(0, Math.min(1, share)));
}

// Calls `move` with each point of a drag over `target`, which `begin` gives.
function onDrag(target, begin, end) {
  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    const move = begin(pointIn(target, event));
    target.onpointermove = (event) => move(pointIn(target, event));
  };
  target.onlostpointercapture = () => {
    target.onpointermove = null;
    end?.();
  };
}

function beginStroke(from) {
  // A drawing is kept on a take, and a card has none.
  if (!clipAt(frame, from).take) return () => {};
  if (draft && draft.frame !== frame) addNote();
  beginNote();
  const points = [from];
  draft.marks.push({ tool, points });
  return (to) => {
    points[tool === "pen" ? points.length : 1] = to;
    draw();
  };
}

function endStroke() {
  if (draft) draft.marks = draft.marks.filter((mark) => mark.points.length > 1);
  element("text").focus({ preventScroll: true });
  draw();
}

function scrub([share]) {
  goTo(Math.floor(share * CUT.frames));
  return scrub;
}

onDrag(canvas, beginStroke, endStroke);
onDrag(element("strip"), scrub);
for (const button of document.querySelectorAll("[data-tool]")) {
  button.onclick = () => {
    tool = button.dataset.tool;
    for (const other of document.querySelectorAll("[data-tool]")) other.ariaPressed = other === button;
  };
}
const CONTROLS = {
  play: playOrPause,
  back: () => goTo(frame - 1),
  forward: () => goTo(frame + 1),
  erase: () => (draft.marks.pop(), draw()),
  approve: () => ((review.approved = !review.approved), keep()),
  save,
};
for (const [id, onclick] of Object.entries(CONTROLS)) element(id).onclick = onclick;
element("form").onsubmit = (event) => (event.preventDefault(), addNote(), element("strip").focus());
element("text").oninput = () => {
  if (!element("text").value && !draft?.marks.length) draft = null;
  else if (!draft) beginNote();
};
element("name").oninput = () => ((review.name = element("name").value.trim()), keep());

document.onkeydown = (event) => {
  if (event.target === element("text") && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    return element("form").requestSubmit();
  }
  const isTaken = event.target.matches("input, textarea") || (event.key === " " && event.target.matches("button:focus-visible"));
  const step = event.shiftKey ? Math.round(FPS) : 1;
  const act = {
    " ": playOrPause,
    ArrowLeft: () => goTo(frame - step),
    ArrowRight: () => goTo(frame + step),
    ArrowUp: () => goTo(CUT.items.findLast((clip) => clip.start < frame)?.start ?? 0),
    ArrowDown: () => goTo(CUT.items.find((clip) => clip.start > frame)?.start ?? CUT.frames),
    Home: () => goTo(0),
    End: () => goTo(CUT.frames),
  }[event.key];
  if (!act || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
};
window.onresize = draw;
window.onbeforeunload = (event) => {
  if (!review.isSaved || draft) event.preventDefault();
};
video.onplay = () => ((element("play").textContent = "Pause"), followPlaying());
video.onpause = () => (element("play").textContent = "Play");
video.onended = () => goTo(CUT.frames);
video.onerror = () => ([element("picture").hidden, element("failure").hidden] = [true, false]);

function bytesOf(piece) {
  const text = atob(piece.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  piece.remove();
  return new Blob([bytes]);
}

video.src = URL.createObjectURL(new Blob([...document.querySelectorAll(".film")].map(bytesOf), { type: "video/mp4" }));
document.title = element("title").textContent = [CUT.title, CUT.cut === "main" ? "" : CUT.cut].filter(Boolean).join(" · ") || "Review";
document.documentElement.style.setProperty("--aspect", CUT.width / CUT.height);
element("disclosure").textContent = CUT.disclosure;
element("name").value = review.name;
element("strip").ariaValueMax = CUT.frames - 1;
element("shots").append(...CUT.items.map((clip) => make("span", clip.shot ?? "", { style: `left: ${along(clip.start)}; width: ${along(clip.frames)}` })));
listNotes();
