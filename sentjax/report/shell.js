"use strict";

const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];

// In a notebook's iframe, a fragment link would load the notebook itself.
if (location.protocol === "about:") {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    event.preventDefault();
    document.getElementById(link.getAttribute("href").slice(1))?.scrollIntoView();
  });
}

addEventListener("beforeprint", () => {
  const collapsed = queryAll("details:not([open])");
  collapsed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => collapsed.forEach((details) => (details.open = false)), { once: true });
});
