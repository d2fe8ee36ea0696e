// Text from the index or the query is only ever added as text nodes.
export const $ = (id) => document.getElementById(id);

// Children that are false, null or empty are left out.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export function button(label, action) {
  const made = Object.assign(element("button", "plain", label), { type: "button" });
  made.addEventListener("click", () => action(made));
  return made;
}

// Says beside a control why it failed. With no message, it takes that back.
export function report(control, message) {
  if (control.nextElementSibling?.matches(".fault")) control.nextElementSibling.remove();
  if (message) control.after(Object.assign(element("span", "fault", message), { role: "alert" }));
}

// Keeps the keyboard's place when new content takes the place of the control that asked for it.
export function focus(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (message) => `${message[0].toUpperCase()}${message.slice(1)}.`;
