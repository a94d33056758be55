// The tags and the enlarge button of each image in a gallery.

const MAX_TAGS = { small: 10, enlarged: 80 };

// Each kind of error is tagged before any true positive.
function selectBoxesToTag(frame) {
  const enlarged = frame.closest(".enlarged");
  const maxTags = enlarged ? MAX_TAGS.enlarged : MAX_TAGS.small;
  const shown = ["missed", "false", ...(enlarged ? ["correct"] : [])].filter((kind) => getById(`show-${kind}`).checked);
  return shown.flatMap((kind) => [...frame.querySelectorAll(`g.${kind} > *`)].slice(0, maxTags / 2));
}

const frames = document.querySelectorAll(".frame");
const resizeObserver = new ResizeObserver((changes) => placeTags(changes.map(({ target }) => target), selectBoxesToTag));
for (const frame of frames) resizeObserver.observe(frame);
document.querySelector(".layer-legend").onchange = () => placeTags([...frames], selectBoxesToTag);

for (const figure of document.querySelectorAll(".gallery figure")) {
  const button = createElement("button", { type: "button" }, "Enlarge");
  button.onclick = () => {
    button.textContent = figure.classList.toggle("enlarged") ? "Shrink" : "Enlarge";
    figure.scrollIntoView({ block: "nearest" });
  };
  for (const stage of figure.querySelectorAll(".stage")) stage.onclick = button.onclick;
  figure.querySelector("figcaption").append(button);
}
