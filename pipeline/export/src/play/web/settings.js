// What the browser keeps between visits: the language, and the place in the story.
"use strict";

// A browser may refuse a page its storage, and the story must play even so.
function kept(name, ...value) {
  const key = `shotlock ${name} ${location.pathname.replace(/index\.html$/, "")}`;
  try {
    return value.length > 0 ? localStorage.setItem(key, JSON.stringify(value[0])) : JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

const LANGUAGES = Object.keys(STORY.languages);

function firstLanguage() {
  const asked = new URLSearchParams(location.search).get("lang") ?? kept("language");
  // Only the browser's first language counts, since a later one may rank below the story's own.
  const wanted = partsOf(asked ?? navigator.language);
  const sharing = (count) => LANGUAGES.find((code) => partsOf(code).every((part, at) => at >= count || part === wanted[at]));
  return sharing(3) ?? sharing(2) ?? sharing(1) ?? "";
}

// A code's language, script and region, with the likely ones filled in, so that zh-TW finds zh-Hant.
function partsOf(code) {
  try {
    const { language, script, region } = new Intl.Locale(code).maximize();
    return [language, script, region];
  } catch {
    return [code];
  }
}

let language = firstLanguage();

function translated(text) {
  const [table, key] = [STORY.languages[language] ?? {}, text.split(/[ \t\r\n]+/).filter(Boolean).join(" ")];
  return Object.hasOwn(table, key) ? table[key] : text;
}

function nameOfLanguage(code) {
  try {
    return new Intl.DisplayNames([code], { type: "language" }).of(code);
  } catch {
    return code;
  }
}

const IS_INTERACTIVE = STORY.shots.some((shot) => shot.choices.length > 0 || shot.conversation);

const save = ({ shot, state, said }) => IS_INTERACTIVE && kept("place", { shot: shot.id, state: [...state], said });

// The story may have been exported again since. A value that it no longer has goes back to its start.
function saved() {
  const place = kept("place");
  if (!SHOTS.has(place?.shot) || !Array.isArray(place.state) || !Array.isArray(place.said)) return null;
  const isKnown = (pair) => isAmong(pair?.[1], VARIABLES.get(pair?.[0])?.values ?? []);
  return { shot: SHOTS.get(place.shot), state: new Map([...startState(), ...place.state.filter(isKnown)]), said: place.said };
}
