// The video elements. The last picture stays until the next is there, and all that can follow is loaded meanwhile.
"use strict";

const videos = new Map();
const address = (file) => file.split("/").map(encodeURIComponent).join("/");

function videoOf(file, shot) {
  if (!videos.has(file)) {
    const video = Object.assign(document.createElement("video"), { src: address(file), preload: "auto", playsInline: true });
    video.setAttribute("aria-label", shot.sentence || `Shot ${shot.id}`);
    document.getElementById("pictures").append(video);
    videos.set(file, video);
  }
  return videos.get(file);
}

const videoFor = ({ shot, state }) => videoOf(variantFor(shot, state).file, shot);

// Shows one video, and lets go of all but those in `wanted`.
function showVideo(video, wanted) {
  for (const [file, other] of videos) {
    other.classList.toggle("shown", other === video);
    other.setAttribute("aria-hidden", other !== video);
    if (other !== video && !wanted.includes(other)) {
      videos.delete(file);
      other.removeAttribute("src");
      other.load();
      other.remove();
    }
  }
}
