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


def run_baseline(name, neighbors, tapes, epsilon, v, horizon):
    """UCB1, UCB-N, UCB-NE or Robust UCB."""
    p, seen, drawn, choices = 1 + epsilon, [[] for _ in neighbors], list(map(iter, tapes)), []

    def index(arm, t):
        rewards, n = seen[arm], len(seen[arm])
        if n == 0:
            return math.inf
        if name == "robust-ucb-tem":
            log = math.log(t**2)
            bonus = 4 * v ** (1 / p) * (log / n) ** (epsilon / p)
            return truncated_mean(rewards, epsilon, v, log) + bonus
        if name == "robust-ucb-mom":
            log = math.log(math.exp(1 / 8) * t**2)
            bonus = (12 * v) ** (1 / p) * (16 * log / n) ** (epsilon / p)
            return median_of_means(rewards, max(1, int(min(8 * log, n / 2)))) + bonus
        size = len(neighbors[arm]) if name == "ucb-ne" else 1
        return sum(rewards) / n + math.sqrt(2 * math.log(size**0.25 * t) / n)

    for t in range(1, horizon + 1):
        indices = [index(arm, t) for arm in range(len(neighbors))]
        choices.append(indices.index(max(indices)))
        for arm in neighbors[choices[-1]]:
            x = next(drawn[arm])
            if arm == choices[-1] or name in ("ucb-n", "ucb-ne"):
                seen[arm].append(x)
    return choices


def run_raae(name, neighbors, tapes, epsilon, v, horizon, multiplier=1):
    """Algorithm 2, with equation 30 or 34."""
    arms, log = range(len(neighbors)), math.log(2 * len(neighbors) * horizon)
    active, accuracy, counts, choices = list(arms), 1 / 4**epsilon, [0 for _ in arms], []
    k = math.ceil(8 * log)
    while len(active) > 1:
        independent = []
        for arm in active:
            if not set(neighbors[arm]) & set(independent):
                independent.append(arm)
        scale = multiplier / accuracy ** ((1 + epsilon) / epsilon)
        sweeps = math.ceil(scale * 5 * (5 * v) ** (1 / epsilon) * log)
        if name == "raae-mom":
            sweeps = max(k, math.ceil(scale * 8 * (12 * v) ** (1 / epsilon) * (log + 1 / 8)))
        for _ in range(sweeps):
            for arm in independent:
                choices.append(arm)
                if len(choices) == horizon:
                    return choices
                for other in neighbors[arm]:
                    counts[other] += 1
        means = {
            arm: truncated_mean(tapes[arm][: counts[arm]], epsilon, v, log)
            if name == "raae-tem"
            else median_of_means(tapes[arm][: counts[arm]], k)
            for arm in active
        }
        active = [arm for arm in active if means[arm] >= max(means.values()) - 2 * accuracy]
        accuracy /= 2**epsilon
    return choices + active * (horizon - len(choices))
