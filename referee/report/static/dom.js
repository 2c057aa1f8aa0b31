// Small helpers. Text from the data only ever becomes text nodes.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];

function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function link(text, address) {
  return Object.assign(el("a", "", text), { href: address });
}

const grouped = (number) => number.toLocaleString("en-US");

function signed(number, digits) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return number.toLocaleString("en-US", { ...options, signDisplay: "exceptZero" }).replace("-", "−");
}

const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };

// "AsKd??" as a row of cards, the unknown ones face down.
function cards(text) {
  const faces = (text.match(/../g) ?? []).map(([rank, suit]) =>
    suit in SUITS
      ? el("span", `card ${suit}`, el("b", "", rank), el("i", "", `${SUITS[suit]}\ufe0e`))
      : el("span", "card back"),
  );
  return el("span", faces.length > 4 ? "cards many" : "cards", ...faces);
}

