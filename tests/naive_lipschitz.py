"""The pseudocode of Lu et al. (2019) on [0, 1], with no thought for speed."""

import math
import statistics

from naive_graphical import median_of_means, truncated_mean


def is_covered(balls):
    reached = 0.0
    for low, high in sorted((x - r, x + r) for x, r in balls):
        if low > reached:
            break
        reached = max(reached, high)
    return reached >= 1


def run_adaptive(name, new_points, reward, epsilon, v, delta, horizon):
    """Algorithms 2 and 4. Which uncovered point to take is open, so `new_points` offers them."""
    p, log, offers = 1 + epsilon, math.log(horizon**2 / delta), iter(new_points)
    history, estimates, played, replay = {}, {}, [], False

    def radius(x):
        n = len(history[x])
        if name == "adtm":
            return 4 * max(v, (12 * 2**0.5) ** -p) ** (1 / p) * (log / n) ** (epsilon / p)
        raised = max(v, 1 / (36 * 2**0.5))
        return (12 * raised) ** (1 / p) * (16 * (log + 1 / 8) / n) ** (epsilon / p)

    for t in range(horizon):
        if replay:
            x = played[-1]
        elif not is_covered([(x, radius(x)) for x in history]):
            x = next(offers)
            assert all(abs(x - other) > radius(other) for other in history)
            history[x], estimates[x] = [], 0.0
        else:
            x = max(history, key=lambda x: estimates[x] + 2 * radius(x))
        played.append(x)
        history[x].append(y := reward(t, x))
        n, blocks = len(history[x]), math.floor(8 * log + 1)
        if name == "adtm":
            kept = abs(y) <= (v * n / log) ** (1 / p)
            estimates[x] = ((n - 1) * estimates[x] + y * kept) / n
        elif not (replay := n < 16 * (log + 1 / 8)):
            used = history[x][: n - n % blocks]
            estimates[x] = (
                median_of_means(used, blocks)
                if name == "admm"
                else statistics.median(statistics.fmean(used[b::blocks]) for b in range(blocks))
            )
    return played


def run_static(reward, epsilon, v, horizon):
    """Algorithm 1, with equation 9."""
    p = 1 + epsilon
    top = (4 * v * horizon) ** (1 / p) * (16 * math.log(horizon)) ** (epsilon / p) * epsilon
    count = math.ceil(0.5 / (top / (2 * horizon * p)) ** (p / (epsilon + p)))
    history, played = {(i + 0.5) / count: [] for i in range(count)}, []

    def index(x, log):
        bonus = 4 * v ** (1 / p) * (log / len(history[x])) ** (epsilon / p)
        return truncated_mean(history[x], epsilon, v, log) + bonus

    for t in range(1, horizon + 1):
        arms = list(history)
        x = arms[t - 1] if t <= count else max(arms, key=lambda x: index(x, 2 * math.log(t)))
        played.append(x)
        history[x].append(reward(t - 1, x))
    return played
