// On every page: the theme and the keyboard. It loads before the body, so the theme never flashes.
"use strict";

// A browser that blocks storage throws; the choice then lasts for this page only.
try {
  document.documentElement.dataset.theme = localStorage.getItem("gitthreads-theme") ?? "";
} catch {}

addEventListener("click", (event) => {
  if (!event.target.closest(".theme")) return;
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem("gitthreads-theme", dataset.theme);
  } catch {}
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const search = document.querySelector("input[type=search]");
  const focused = document.activeElement;
  const inList = focused.closest("#rows");
  const isTyping = focused.matches("input, select");
  const arrows = focused === search || inList ? { ArrowDown: 1, ArrowUp: -1 } : {};
  const step = arrows[event.key] ?? (isTyping ? 0 : { j: 1, k: -1 }[event.key]);
  if (event.key === "/" && search && focused !== search) {
    event.preventDefault();
    search.select();
  } else if (step) {
    event.preventDefault();
    move(step, search);
  }
});

// To the next row or the one before, counted from the focus, a link's target or the window's top.
function move(step, search) {
  const stops = [...document.querySelectorAll("main :is(a.title, .source, a.permalink)")]
    .filter((stop) => stop.checkVisibility());
  const focused = document.activeElement;
  const here = focused === document.body ? document.querySelector(":target") : focused;
  const row = here?.closest(":is(.rows, .timeline, .said) > li");
  let at = stops.findIndex((stop) => row?.contains(stop));
  if (at < 0) {
    const isAhead = (stop) => here
      ? here.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING
      : stop.getBoundingClientRect().top >= 0;
    at = stops.filter((stop) => !isAhead(stop)).length - (step > 0 ? 1 : 0);
  }
  if (at + step === stops.length) document.querySelector("#more:not([hidden])")?.click();
  else (at + step < 0 ? search : stops[at + step])?.focus();
}
