// Post fields, and put the answer, which our own templates have escaped, into an element.
export async function fill(element, url, fields) {
  element.ariaBusy = "true";
  try {
    const response = await fetch(url, { method: "POST", body: new URLSearchParams(fields) });
    if (response.status === 204) return;
    const answer = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) throw new Error((answer.querySelector("[role=alert]") ?? answer.body).textContent);
    element.replaceChildren(...answer.body.childNodes);
  } catch (error) {
    element.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent: error.message }));
  } finally {
    element.ariaBusy = null;
  }
}

// One call at a time. Of those that arrive meanwhile, only the last is made.
export function inTurn(work) {
  let waiting = null;
  let running = false;
  return async (argument) => {
    waiting = [argument];
    if (running) return;
    running = true;
    while (waiting) {
      const [next] = waiting;
      waiting = null;
      await work(next);
    }
    running = false;
  };
}

// Going back after a save that failed brings back what was typed. site.js forgets it once a save has worked.
export function keepForGoingBack(form, names) {
  addEventListener("pageshow", () => {
    const { path, typed } = JSON.parse(sessionStorage.getItem("typed")) ?? {};
    if (path !== location.pathname || !history.state?.wasSubmitted) return;
    names.forEach((name, at) => (form.elements[name].value = typed[at]));
  });
  form.addEventListener("submit", () => {
    history.replaceState({ wasSubmitted: true }, "");
    const typed = names.map((name) => form.elements[name].value);
    sessionStorage.setItem("typed", JSON.stringify({ path: location.pathname, typed }));
  });
}
