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
    cards(frame.cards.board),
    el("div", "pots", ...pots),
    betting && el("div", "total", `${frame.total} in all`),
  );
  const places = clockwise.flatMap((player, index) => {
    const [x, y] = placeAtTable((index - nearest) / clockwise.length);
    const bet = el("div", Math.abs(y) < 0.3 ? "bet level" : "bet", frame.bets[player]);
    const parts = [drawSeat(hand, frame, player, viewer), bet];
    for (const part of parts) {
      part.dataset.position = player;
      part.style.setProperty("--x", x.toFixed(3));
      part.style.setProperty("--y", y.toFixed(3));
    }
    return parts;
  });
  $("#table").className = clockwise.length > 6 ? "crowded" : clockwise.length > 2 ? "" : "heads-up";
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
  const hole = (seen ? frame.cards.holes : frame.cards.public)[player];
  const plate = el(
    "div",
    "plate",
    el("span", "name", hand.names[player]),
    el("b", "stack", frame.stacks[player]),
    el("span", "equity", equityOf(frame, player, viewer)),
    hand.button === player && el("span", "dealer", "D"),
  );
  plate.title = hand.names[player];
  const rating = hole === frame.cards.holes[player] && frame.cards.ratings[player];
  const held = cards(hole);
  // Where a hand is partly face up, as in stud, the cards that all can see stand proud.
  frame.cards.public[player].match(/../g)?.forEach((card, index, all) => {
    held.children[index].classList.toggle("exposed", card !== "??" && all.includes("??"));
  });
  const seat = el(
    "div",
    "seat",
    held,
    plate,
    el("span", "move", frame.turn === player ? "to act" : frame.labels[player]),
    el("span", "rating", rating),
  );
  seat.classList.toggle("folded", frame.cards.folded[player]);
  seat.classList.toggle("turn", frame.turn === player);
  seat.classList.toggle("winner", frame.winners?.includes(player) ?? false);
  return seat;
}

function equityOf(frame, player, viewer) {
  const open = viewer < 0 || frame.cards.on_show;
  const own = viewer === player && frame.turn === player ? frame.own_equity : null;
  const share = open ? frame.cards.equities[player] : own;
  if (share == null) return "";
  // Only a certainty reads as 0% or 100%.
  const percent = share % 1 ? Math.min(Math.max(Math.round(100 * share), 1), 99) : 100 * share;
  return `${open && frame.cards.exact ? "" : "≈"}${percent}%`;
}

