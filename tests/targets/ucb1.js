// UCB1 in JavaScript, speaking the audit's JSON lines. An argument replaces the 2 in its bonus.
const constant = Number(process.argv[2] ?? 2);
let counts, totals, t = 1;

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "problem") {
    counts = Array(message.n_arms).fill(0);
    totals = Array(message.n_arms).fill(0);
  } else if (message.type === "select") {
    const indices = counts.map((n, arm) =>
      n ? totals[arm] / n + Math.sqrt((constant * Math.log(t)) / n) : Infinity);
    console.log(JSON.stringify({ arm: indices.indexOf(Math.max(...indices)) }));
  } else if (message.type === "observe") {
    counts[message.arm] += 1;
    totals[message.arm] += message.reward;
    t += 1;
  }
});
