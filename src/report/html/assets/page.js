// Helpers for the other scripts, and the navigation links.

const getById = (id) => document.getElementById(id);

function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

for (const { id } of document.querySelectorAll("section"))
  document.querySelector("nav").append(createElement("a", { href: `#${id}` }, id));
