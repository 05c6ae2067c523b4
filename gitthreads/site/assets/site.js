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
    const stops = [...document.querySelectorAll("main :is(a.title, a.source, a.permalink)")];
    const next = stops.indexOf(focused) + step;
    (next < 0 ? search : stops[next])?.focus();
  }
});
