// Finds the channels that the text of the search box asks for.

// A channel's names are the user's and the network's: c3, S4, img. Its terms describe it: FIFO, int16, IOM-.
function wordsOf({ dataset }) {
  const split = (text) => text.split(/[\s,]+/).filter(Boolean);
  const names = split(`${dataset.names} ${dataset.element.match(/^\w*/)[0]}`);
  const lines = [dataset.written, dataset.read].filter(Boolean).map((id) => id.slice(id.indexOf("line-")));
  const lower = (word) => word.toLowerCase();
  return { names, lowerNames: names.map(lower), terms: split(`${dataset.kinds} ${dataset.terms}`).map(lower), lines };
}

// From the strictest way to match a word to the loosest. The first that finds any channel decides, so that
// "r" finds the variable r and not every register, and "c1" does not find c10.
const waysToMatch = [
  ({ names, lines }, word) => names.includes(word) || lines.includes(word),
  ({ lowerNames, terms }, _, lower) =>
    lowerNames.includes(lower) || terms.some((term) => lower === term || lower === term + "s"),
  ({ lowerNames, terms }, _, lower) =>
    [...lowerNames, ...(lower.length > 1 ? terms : [])].some((known) => known.startsWith(lower)),
  ({ lowerNames, terms }, _, lower) =>
    lower.length > 2 && [...lowerNames, ...terms].some((known) => known.includes(lower)),
];

// Returns a function from a query to the set of cards that match all its words.
function searchAmong(cards) {
  const known = new Map(cards.map((card) => [card, wordsOf(card)]));
  return (query) => {
    let found = cards;
    for (const word of query.replace(/\bline\s+(\d+)/gi, "line-$1").split(/\s+/).filter(Boolean)) {
      const matches = (way) => (card) => way(known.get(card), word, word.toLowerCase());
      const way = waysToMatch.find((candidate) => cards.some(matches(candidate)));
      found = way ? found.filter(matches(way)) : [];
    }
    return new Set(found);
  };
}

