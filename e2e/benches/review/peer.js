// The peer: a <video> over each tile, on the take's own file. A step seeks each to the middle of the frame.
const [shots, fps] = arguments;
const place = { shot: 0, frame: 0 };
const videos = [...document.querySelectorAll('.review-tile')].map((tile) => {
  const video = Object.assign(document.createElement('video'), { muted: true, loop: true, preload: 'auto' });
  const box = tile.getBoundingClientRect();
  Object.assign(video.style, { position: 'fixed', objectFit: 'fill' });
  for (const side of ['left', 'top', 'width', 'height']) video.style[side] = `${box[side]}px`;
  return document.body.appendChild(video);
});
document.querySelector('main').style.visibility = 'hidden';
const open = (shot) => {
  Object.assign(place, { shot, frame: 0 });
  videos.forEach((video, index) => (video.src = shots[shot][index]));
};
const seek = (frame) => {
  place.frame = frame;
  videos.forEach((video) => (video.currentTime = (frame + 0.5) / fps));
};
const keys = {
  ArrowRight: () => seek(place.frame + 1),
  ArrowLeft: () => seek(place.frame - 1),
  PageDown: () => seek(place.frame + fps),
  ArrowDown: () => open(place.shot + 1),
  ArrowUp: () => open(place.shot - 1),
  ' ': () => videos.forEach((video) => (video.paused ? video.play() : video.pause())),
};
const answer = (event) => {
  event.stopImmediatePropagation();
  event.preventDefault();
  keys[event.key]?.();
};
addEventListener('keydown', answer, { capture: true });
open(0);
