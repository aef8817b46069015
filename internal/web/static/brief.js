// Takes a case's brief into its page. Without this, a link leads to it.
"use strict";

(async () => {
  const place = document.getElementById("brief");
  const status = place.querySelector("[role=status]");
  status.textContent = "Checking it against the code…";
  try {
    const response = await fetch(place.querySelector("a").href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    place.replaceWith(document.adoptNode(page.getElementById("brief")));
  } catch {
    status.textContent = "It could not be loaded here.";
  }
})();
