// Lets a reader show only some hosts. The choice is in the address, and lasts from page to page.
(() => {
  const tables = [...document.querySelectorAll("table.matrix")];
  if (!tables.length) return;
  const rows = tables.flatMap((table) => [...table.tBodies[0].rows]);
  const link = (row) => row.querySelector("a");
  const host = (row) => link(row).pathname.split("/").filter(Boolean).pop();
  const titles = new Map(rows.map((row) => [host(row), link(row).textContent]));
  if (titles.size < 2) return;

  const asked = new URLSearchParams(location.search).get("hosts") ?? sessionStorage.hosts ?? "";
  const chosen = new Set(asked.split(",").filter((name) => titles.has(name)));
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function choose(change) {
    change();
    const address = new URL(location.href);
    sessionStorage.hosts = [...chosen].join(",");
    if (chosen.size) address.searchParams.set("hosts", sessionStorage.hosts);
    else address.searchParams.delete("hosts");
    history.replaceState(null, "", address);
    show();
  }

  function show() {
    for (const row of rows) row.hidden = chosen.size > 0 && !chosen.has(host(row));
    for (const box of document.querySelectorAll(".hosts input")) box.checked = chosen.has(box.value);
    for (const summary of document.querySelectorAll(".hosts summary")) {
      const some = `Showing ${chosen.size} of ${titles.size} hosts`;
      summary.textContent = chosen.size ? some : "Show only some hosts";
    }
  }

  for (const table of tables) {
    const labels = [...titles].map(([value, title]) => {
      const onchange = () => choose(() => chosen.delete(value) || chosen.add(value));
      return make("label", {}, make("input", { type: "checkbox", value, onchange }), title);
    });
    const all = make("button", { onclick: () => choose(() => chosen.clear()) }, "Show all");
    const choices = make("div", {}, ...labels, all);
    table.before(make("details", { className: "hosts" }, make("summary", {}), choices));
  }
  show();
})();
