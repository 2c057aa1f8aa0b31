// Draws one frame of a hand. Every figure comes ready-made, so no rule of poker is here.

// `viewer` is the player whose view it is, or -1 for all the cards.
function drawTable(hand, frame, viewer) {
  const clockwise = [...hand.names.keys()].sort((a, b) => hand.seats[a] - hand.seats[b]);
  const nearest = Math.max(clockwise.indexOf(viewer), 0);
  const pots = frame.pots.map((amount, index) => {
    const name = index ? `Side ${index}` : frame.pots.length > 1 ? "Main" : "Pot";
    return el("span", "pot", `${name} `, el("b", "", amount));
  });
  const betting = frame.bets.some(Boolean);
  const middle = el(
    "div",
    "middle",
    cards(frame.board),
    el("div", "pots", ...pots),
    betting && el("div", "total", `${frame.total} in all`),
  );
  const places = clockwise.flatMap((player, index) => {
    const [x, y] = placeAtTable((index - nearest) / clockwise.length);
    const parts = [drawSeat(hand, frame, player, viewer), el("div", "bet", frame.bets[player])];
    for (const part of parts) {
      part.dataset.position = player;
      part.style.setProperty("--x", x.toFixed(3));
      part.style.setProperty("--y", y.toFixed(3));
    }
    return parts;
  });
  $("#table").className = clockwise.length > 6 ? "crowded" : "";
  $("#table").replaceChildren(el("div", "felt"), middle, ...places);
}

// From -1 to 1 each way, clockwise from the bottom, on a shape between a circle and a square.
function placeAtTable(turn) {
  const [x, y] = [-Math.sin(2 * Math.PI * turn), Math.cos(2 * Math.PI * turn)];
  const reach = (x ** 4 + y ** 4) ** 0.25;
  return [x / reach, y / reach];
}

function drawSeat(hand, frame, player, viewer) {
  const seen = viewer < 0 || viewer === player;
  const hole = (seen ? frame.holes : frame.public)[player];
  const plate = el(
    "div",
    "plate",
    el("span", "name", hand.names[player]),
    el("b", "stack", frame.stacks[player]),
    el("span", "equity", equityOf(frame, player, viewer)),
    hand.button === player && el("span", "dealer", "D"),
  );
  plate.title = hand.names[player];
  const rating = hole === frame.holes[player] && frame.ratings[player];
  const seat = el(
    "div",
    "seat",
    cards(hole),
    plate,
    el("span", "move", frame.labels[player] || (frame.turn === player && "to act")),
    el("span", "rating", rating),
  );
  seat.classList.toggle("folded", frame.folded[player]);
  seat.classList.toggle("turn", frame.turn === player);
  seat.classList.toggle("winner", frame.winners?.includes(player) ?? false);
  return seat;
}

function equityOf(frame, player, viewer) {
  const open = viewer < 0 || frame.on_show;
  const own = viewer === player && frame.turn === player ? frame.own_equity : null;
  const share = open ? frame.equities[player] : own;
  if (share == null) return "";
  // Only a certainty reads as 0% or 100%.
  const percent = share % 1 ? Math.min(Math.max(Math.round(100 * share), 1), 99) : 100 * share;
  return `${open && frame.exact ? "" : "≈"}${percent}%`;
}

