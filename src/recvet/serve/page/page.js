"use strict";

const form = document.querySelector("form");

// Strings become text nodes, so nothing in an answer is ever read as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function requestOf(fields) {
  const words = fields.words.value.trim();
  const titles = fields.history.value.split("\n").map((line) => line.trim()).filter(Boolean);
  return {
    k: Number(fields.k.value),
    user: { id: fields.user.value.trim() || null, history: titles.map((title) => ({ title })) },
    messages: words ? [{ role: "user", content: words }] : [],
    explain: fields.explain.checked,
  };
}

function itemOf(item, place, items) {
  const isRepeat = items.slice(0, place).some((other) => other.title === item.title);
  return element("li", "",
    item.title ?? item.id,
    item.id === null && element("span", "mark bad", "no catalog item"),
    isRepeat && element("span", "mark bad", "repeated"),
    item.fallback && element("span", "mark", "fallback"),
    item.explanation && element("p", "quiet", item.explanation));
}

function changeOf({ guard, action, ...details }) {
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const told = Object.entries(details).map(([name, value]) => `${name}: ${shown(value)}`);
  return element("li", "",
    element("b", "", guard), ` ${action} `, element("span", "quiet", told.join(" · ")));
}

function viewOf(answer) {
  const changes = answer.trace?.guards ?? [];
  const items = answer.items ?? [];
  return [
    ...answer.warnings.map((warning) => element("p", "warning", warning)),
    items.length && element("ol", "", ...items.map(itemOf)),
    answer.text && element("pre", "", answer.text),
    !items.length && !answer.text && element("p", "quiet", "The answer is empty."),
    changes.length && element("h3", "", "What the guards did"),
    changes.length && element("ul", "", ...changes.map(changeOf)),
  ];
}

async function fill(pane, request, key) {
  pane.className = "";
  pane.replaceChildren(element("p", "quiet", "Waiting…"));
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  try {
    const body = JSON.stringify(request);
    const reply = await (await fetch(pane.dataset.route, { method: "POST", headers, body })).json();
    if (reply.error) throw new Error(reply.error.message);
    pane.replaceChildren(element("div", "", ...viewOf(reply)));
  } catch (error) {
    pane.replaceChildren(element("p", "warning bad", error.message));
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  const request = requestOf(form.elements);
  const panes = [...document.querySelectorAll("[data-route]")];
  button.disabled = true;
  await Promise.all(panes.map((pane) => fill(pane, request, form.elements.key?.value)));
  button.disabled = false;
});
