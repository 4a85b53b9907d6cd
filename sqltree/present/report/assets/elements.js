"use strict";
// What all the scripts share. Users' text reaches the page as text nodes and attributes alone.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

function painted(className, colour) {
  const made = element("span", className);
  made.style.background = colour;
  return made;
}
