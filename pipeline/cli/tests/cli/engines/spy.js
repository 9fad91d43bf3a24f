// Notes what the player does. While `hold` is set a shot goes round and round, and otherwise it is hurried.
const all = (selector) => [...document.querySelectorAll(selector)];
const stem = (video) => video.src.match(/shots\/(?:shot-)?(.*)\.mp4/)[1];
const isIdle = (video) => video.src.includes("/idle-");
const pace = (video) => isIdle(video) || Object.assign(video, { loop: spy.hold, playbackRate: spy.hold ? 1 : 8 });
window.spy = {
  hold: true,
  heard: [],
  said: [],
  // Those that were decoded and on the screen when they reached their end.
  played: [],
  texts: (selector) => all(selector).map((it) => it.innerText),
  shown: () => document.querySelector("video.shown"),
  loaded: () => all("video").filter((it) => it.readyState >= it.HAVE_CURRENT_DATA && !isIdle(it)).map(stem).sort().join(" "),
  release: () => ((spy.hold = false), all("video").forEach(pace)),
};
const ended = ({ target }) => target === spy.shown() && target.getVideoPlaybackQuality().totalVideoFrames > 1 && spy.played.push(stem(target));
document.addEventListener("play", ({ target }) => pace(target), true);
document.addEventListener("ended", ended, true);
document.addEventListener("shotlock:line", ({ detail }) => spy.said.push(`${detail.speaker}: ${detail.words}`));
document.addEventListener("shotlock:choice", ({ detail }) => spy.heard.push(detail.words));
document.addEventListener("shotlock:ending", ({ detail }) => spy.heard.push(detail.ending, detail.state));
