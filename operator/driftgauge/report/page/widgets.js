// Cards, pickers and tables. Text reaches the page only through textContent.

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function card(parent, title, { wide = false } = {}) {
  const root = element("div", wide ? "card wide" : "card");
  const head = element("div", "card-head");
  const body = element("div");
  head.append(element("h3", "", title));
  root.append(head, body);
  parent.append(root);
  return { root, head, body };
}

function formatNumber(value) {
  if (value === null || value === undefined) return "–";
  const digits =
    Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en-US", digits);
}

function picker(head, label, options, onChoice) {
  const select = element("select");
  select.setAttribute("aria-label", label);
  for (const option of options) select.append(element("option", "", option));
  select.addEventListener("change", () => onChoice(select.selectedIndex));
  select.hidden = options.length < 2;
  head.append(select);
  return select;
}

// These two return a function that gives the picker's choice.
function featurePicker(head, features) {
  const select = picker(head, "Feature", features, (i) => focus.set({ feature: features[i] }));
  select.hidden = false;
  focus.watch(["feature"], () => {
    if (features.includes(focus.feature)) select.selectedIndex = features.indexOf(focus.feature);
  });
  return () => features[select.selectedIndex];
}

function windowPicker(head, check, hasData) {
  const places = check.windows.map((_, i) => i).filter(hasData);
  const end = (place) => check.windows[place].at[1];
  const alerted = check.alerting();
  const labels = places.map((i) => check.windows[i].label + (alerted[i] ? " (alert)" : ""));
  const select = picker(head, "Window", labels, (i) => focus.set({ at: end(places[i]) }));
  focus.watch(["at"], () => {
    const nearest = places.findIndex((place) => end(place) >= focus.at);
    select.selectedIndex = nearest < 0 ? places.length - 1 : nearest;
  });
  return () => places[select.selectedIndex];
}

function clear(body) {
  if (body.data) Plotly.purge(body);
  body.replaceChildren();
}

function showEmpty(body, text) {
  clear(body);
  body.append(element("p", "empty", text));
}

function cellText(value) {
  if (typeof value === "number" || value === null || value === undefined)
    return formatNumber(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(cellText).join(", ");
  if (typeof value !== "object") return value;
  return Object.entries(value)
    .map(([name, one]) => `${name}: ${cellText(one)}`)
    .join(", ");
}

function showTable(body, headings, rows, flagged = []) {
  const table = element("table");
  const align = headings.map((_, i) => {
    if (rows.some((row) => typeof row[i] === "number")) return "numeric";
    return rows.some((row) => cellText(row[i]).length > 30) ? "prose" : "";
  });
  table.insertRow().append(...headings.map((text, i) => element("th", align[i], text)));
  rows.forEach((row, place) => {
    const line = element("tr", flagged[place] ? "flagged" : "");
    line.append(...row.map((value, i) => element("td", align[i], cellText(value))));
    table.append(line);
  });
  body.className = "scroll";
  body.replaceChildren(table);
}
