"""The papers' pseudocode, transcribed with no thought for speed. It imports nothing of ours."""

import math
import statistics


def run_index(name, neighbors, tapes, epsilon, v, horizon, retruncate=False):
    """Algorithm 1 of Gou et al. (2023), with equations 8, 14 or 25. Returns the arms pulled."""
    p = 1 + epsilon
    seen = [[] for _ in neighbors]
    kept = [0.0] * len(neighbors)
    choices = []
    for t in range(1, horizon + 1):
        delta = 1 / max(t, 2) ** 4
        logs = [math.log((1 if name == "run-tem" else len(near)) / delta) for near in neighbors]
        indices = []
        for arm, (rewards, log) in enumerate(zip(seen, logs, strict=True)):
            n = len(rewards)
            k = math.ceil(8 * math.log(len(neighbors[arm]) * math.exp(-1 / 8) / delta))
            if n == 0 or (name == "rune-mom" and n < k):
                indices.append(math.inf)
            elif name == "rune-mom":
                bonus = (12 * v) ** (1 / p) * (8 * log / n) ** (epsilon / p)
                indices.append(median_of_means(rewards, k) + bonus)
            else:
                estimate = truncated_mean(rewards, epsilon, v, log) if retruncate else kept[arm] / n
                indices.append(estimate + 5 * v ** (1 / p) * (log / n) ** (epsilon / p))
        choices.append(indices.index(max(indices)))
        for arm in neighbors[choices[-1]]:
            x = tapes[arm][len(seen[arm])]
            seen[arm].append(x)
            kept[arm] += x if abs(x) <= (v * len(seen[arm]) / logs[arm]) ** (1 / p) else 0
    return choices


def truncated_mean(rewards, epsilon, v, log):
    kept = (x for s, x in enumerate(rewards, 1) if abs(x) <= (v * s / log) ** (1 / (1 + epsilon)))
    return sum(kept) / len(rewards)


def median_of_means(rewards, k):
    size = len(rewards) // k
    return statistics.median(sum(rewards[b * size : (b + 1) * size]) / size for b in range(k))
