// What was typed into the verdict form outlives a reload, a merge and a desk that is down.
// It is kept in this tab, for one user, and holds only the fields that they changed.
"use strict";

function dropDrafts() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith("draft-")) sessionStorage.removeItem(key);
  }
}

const joinLinks = (...texts) => [...new Set(texts.join(" ").split(/\s+/).filter(Boolean))].join("\n");

// The first draft is the claim's own, and the others are those of claims merged into it.
function takeDrafts(keys, form) {
  const typed = {};
  for (const key of keys.filter((key) => key in sessionStorage)) {
    const { replaces, fields = {} } = JSON.parse(sessionStorage[key]);
    // The form then shows a verdict that the draft knew nothing of, and must not blank.
    const isBehind = key !== keys[0] || replaces !== form.elements.replaces.value;
    for (const [name, value] of Object.entries(fields)) {
      if (!isBehind) typed[name] = value;
      else if (name === "evidence") typed[name] = joinLinks(typed[name] ?? form.elements[name].value, value);
      else if (value && name === "note" && typed.note) typed.note += `\n\n${value}`;
      else if (value) typed[name] ||= value;
    }
    sessionStorage.removeItem(key);
  }
  return typed;
}

function keepDraft(form) {
  if (sessionStorage.draftsOf !== form.dataset.user) dropDrafts();
  sessionStorage.draftsOf = form.dataset.user;
  const keys = form.dataset.drafts.split(" ").map((id) => `draft-${id}`);
  const fields = takeDrafts(keys, form);
  const store = () => {
    sessionStorage[keys[0]] = JSON.stringify({ replaces: form.elements.replaces.value, fields });
  };
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
  if (Object.keys(fields).length) store();
  form.addEventListener("input", ({ target }) => {
    fields[target.name] = target.value;
    store();
  });
  form.addEventListener("submit", () => (sessionStorage.submitted = keys[0]));
}

if (one(".notice.done") && sessionStorage.submitted) sessionStorage.removeItem(sessionStorage.submitted);
sessionStorage.removeItem("submitted");
one("form[action='/sign-out']")?.addEventListener("submit", dropDrafts);
if (one("[data-drafts]")) keepDraft(one("[data-drafts]"));
