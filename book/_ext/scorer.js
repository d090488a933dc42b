// The order of search results: the glossary's entry, then the pages, and the API last.
// Sphinx takes the weights from this object too, so it repeats their defaults.
var Scorer = {
  score: ([page, title, anchor, description, score]) => {
    const inHeading = score > Scorer.term;
    if (page.endsWith("/glossary") && inHeading) return score + 100;
    return page.endsWith("/api") ? score - 100 : score;
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
