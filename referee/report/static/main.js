// The address says what is shown: #match=3&hand=120&step=4&view=alice, or #at=faults.

const bundles = new Map($$("script[data-match]").map((each) => [each.dataset.match, each]));
const overview = [...$("main").childNodes];
let shown = null;
let replayer = null;

async function unpack(bundle) {
  const text = atob(bundle.textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function showMatch(match) {
  const data = bundles.has(match) ? await unpack(bundles.get(match)) : {};
  if (data.html) $("main").innerHTML = data.html; // Escaped when the report was written.
  else if (shown !== null) $("main").replaceChildren(...overview);
  if (data.players?.length) showPlayers(data);
  replayer = data.hands ? new Replayer(data.hands, match) : null;
  if (shown !== null) scrollTo(0, 0);
  shown = match;
}

function showMeetings(pair) {
  for (const row of $$("tr[data-bots]")) {
    row.hidden = !pair.every((bot) => row.dataset.bots.split(" ").includes(bot));
  }
  if ($("#every-match")) $("#every-match").hidden = !pair.length;
}

async function route() {
  const address = new URLSearchParams(location.hash.slice(1));
  const match = bundles.has(address.get("match")) ? address.get("match") : "";
  if (match !== shown) await showMatch(match);
  showMeetings(address.get("pair")?.split("-") ?? []);
  const hand = address.get("hand");
  if (hand) replayer?.open(hand, Number(address.get("step")), address.get("view"));
  document.getElementById(hand ? "replayer" : address.get("at") || "top")?.scrollIntoView();
  document.body.dataset.shown = location.hash;
}

// One at a time, so that a slow match cannot land on top of a later choice.
let routing = route();
const reroute = () => (routing = routing.then(route));
addEventListener("hashchange", reroute);
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && reroute());
addEventListener("keydown", (event) => replayer?.press(event));
