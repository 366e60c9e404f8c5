"""Plain implementations, as a stranger might write them, with a method for each step.

They import nothing of ours. `correct.py` varies what the papers leave open; `faulty.py` errs.
"""

import math
import statistics


class UCB1:
    def __init__(self, problem):
        self.problem, self.t, self.arms = problem, 1, range(problem.n_arms)
        self.n, self.total = [0] * problem.n_arms, [0.0] * problem.n_arms

    def mean(self, arm):
        return self.total[arm] / self.n[arm]

    def bonus(self, arm):
        return math.sqrt(2 * math.log(self.t) / self.n[arm])

    def index(self, arm):
        return self.mean(arm) + self.bonus(arm) if self.n[arm] else math.inf

    def select(self):
        return max(self.arms, key=self.index)

    def add(self, arm, reward):
        self.n[arm] += 1
        self.total[arm] += reward

    def observe_neighbor(self, arm, reward):
        pass

    def observe(self, arm, reward):
        self.add(arm, reward)
        self.t += 1


class UCBN(UCB1):
    def observe_neighbor(self, arm, reward):
        self.add(arm, reward)


class RuneTem(UCBN):
    constant = 5

    def level(self, arm):
        return math.log(len(self.problem.neighbors[arm]) * max(self.t, 2) ** 4)

    def bonus(self, arm):
        e, v = self.problem.epsilon, self.problem.v
        return self.constant * v ** (1 / (1 + e)) * (self.level(arm) / self.n[arm]) ** (e / (1 + e))

    def threshold(self, arm):
        return (self.problem.v * self.n[arm] / self.level(arm)) ** (1 / (1 + self.problem.epsilon))

    def truncate(self, reward, threshold):
        return reward if abs(reward) <= threshold else 0.0

    def add(self, arm, reward):
        self.n[arm] += 1
        self.total[arm] += self.truncate(reward, self.threshold(arm))


class RunTem(RuneTem):
    def level(self, arm):
        return 4 * math.log(max(self.t, 2))


class RobustUcb(RuneTem):
    constant = 4

    def __init__(self, problem):
        super().__init__(problem)
        self.doubtful = [[] for _ in self.arms]

    def level(self, arm):
        return 2 * math.log(max(self.t, 2))

    def observe_neighbor(self, arm, reward):
        pass

    def add(self, arm, reward):
        self.n[arm] += 1
        room = self.problem.v * self.n[arm] / max(abs(reward), 1e-99) ** (1 + self.problem.epsilon)
        if room > 40:
            self.total[arm] += reward
        elif room >= self.level(arm):
            self.doubtful[arm].append((room, reward))

    def mean(self, arm):
        level = self.level(arm)
        kept = sum(reward for room, reward in self.doubtful[arm] if room >= level)
        return (self.total[arm] + kept) / self.n[arm]


class Medians:
    """Of consecutive blocks, from running sums."""

    def edges(self, n, k):
        return [n // k * block for block in range(k + 1)]

    def middle(self, means):
        return statistics.median(means)

    def median(self, sums, k):
        edges = self.edges(len(sums) - 1, k)
        return self.middle([(sums[b] - sums[a]) / (b - a) for a, b in zip(edges, edges[1:])])


class RuneMom(RuneTem, Medians):
    constant = 12

    def __init__(self, problem):
        super().__init__(problem)
        self.sums, self.known = [[0.0] for _ in self.arms], {}

    def blocks(self, arm):
        return math.ceil(8 * self.level(arm) - 1)

    def add(self, arm, reward):
        self.n[arm] += 1
        self.sums[arm].append(self.sums[arm][-1] + reward)

    def index(self, arm):
        e, n, k = self.problem.epsilon, self.n[arm], self.blocks(arm)
        if n < k:
            return math.inf
        if self.known.get(arm, (0,))[0] != (n, k):
            self.known[arm] = (n, k), self.median(self.sums[arm], k)
        scale = (self.constant * self.problem.v) ** (1 / (1 + e))
        return self.known[arm][1] + scale * (8 * self.level(arm) / n) ** (e / (1 + e))


class RaaeTem(RuneTem):
    margin = 2

    def __init__(self, problem):
        super().__init__(problem)
        self.active = list(self.arms)
        self.plan = self.epochs()

    def level(self, arm):
        return math.log(2 * self.problem.n_arms * self.problem.horizon)

    def sweeps(self, accuracy):
        e = self.problem.epsilon
        effort = 5 * (5 * self.problem.v) ** (1 / e) * self.level(0)
        return math.ceil(effort / accuracy ** ((1 + e) / e))

    def independent_set(self):
        chosen = []
        for arm in self.active:
            if not set(self.problem.neighbors[arm]) & set(chosen):
                chosen.append(arm)
        return chosen

    def pulls(self, sweeps):
        chosen = self.independent_set()
        return (arm for _ in range(sweeps) for arm in chosen)

    def first_accuracy(self):
        return 4**-self.problem.epsilon

    def next_accuracy(self, accuracy):
        return accuracy / 2**self.problem.epsilon

    def eliminate(self, accuracy):
        best = max(map(self.mean, self.active))
        self.active = [a for a in self.active if self.mean(a) >= best - self.margin * accuracy]

    def epochs(self):
        accuracy = self.first_accuracy()
        while len(self.active) > 1:
            yield from self.pulls(self.sweeps(accuracy))
            self.eliminate(accuracy)
            accuracy = self.next_accuracy(accuracy)
        while True:
            yield self.active[0]

    def select(self):
        return next(self.plan)


class RaaeMom(RaaeTem, Medians):
    def __init__(self, problem):
        super().__init__(problem)
        self.sums, self.k = [[0.0] for _ in self.arms], math.ceil(8 * self.level(0))

    add = RuneMom.add

    def sweeps(self, accuracy):
        e = self.problem.epsilon
        effort = 8 * (12 * self.problem.v) ** (1 / e) * (self.level(0) + 1 / 8)
        return max(self.k, math.ceil(effort / accuracy ** ((1 + e) / e)))

    def mean(self, arm):
        return self.median(self.sums[arm], self.k)


class Aae(RaaeTem):
    add = UCB1.add

    def first_accuracy(self):
        return 0.25

    def next_accuracy(self, accuracy):
        return accuracy / 2

    def sweeps(self, accuracy):
        return math.ceil(2 * self.level(0) / accuracy**2)


class Sdtm:
    inner = RobustUcb

    def __init__(self, problem):
        e, p, horizon = problem.epsilon, 1 + problem.epsilon, problem.horizon
        top = (4 * problem.v * horizon) ** (1 / p) * (16 * math.log(horizon)) ** (e / p)
        self.points = self.net((top * e / (2 * horizon * p)) ** (p / (e + p)))
        problem.n_arms = len(self.points)
        self.policy = self.inner(problem)

    def net(self, radius):
        cells = math.ceil(0.5 / radius)
        return [(cell + 0.5) / cells for cell in range(cells)]

    def select(self):
        return [self.points[self.policy.select()]]

    def observe(self, point, reward):
        self.policy.observe(self.points.index(point[0]), reward)


class Adtm:
    optimism, replay, end = 2, 1, 1.0

    def __init__(self, problem):
        self.problem, self.e, self.p = problem, problem.epsilon, 1 + problem.epsilon
        self.level = math.log(problem.horizon**2 / problem.delta)
        self.n, self.total, self.radii, self.indices, self.forced = {}, {}, {}, {}, None

    def raised(self):
        return max(self.problem.v, (12 * math.sqrt(2)) ** -self.p)

    def radius(self, n):
        return 4 * self.raised() ** (1 / self.p) * (self.level / n) ** (self.e / self.p)

    def threshold(self, n):
        return (self.problem.v * n / self.level) ** (1 / self.p)

    def point_in(self, start, stop):
        return (start + stop) / 2

    def uncovered(self):
        edge = 0.0
        for start, stop in sorted((x - r, x + r) for x, r in self.radii.items()):
            if start > edge and edge < self.end:
                return self.point_in(edge, start)
            edge = max(edge, stop)
        return self.point_in(edge, self.end) if edge < self.end else None

    def select(self):
        x = self.uncovered() if self.forced is None else self.forced
        return [max(self.indices, key=self.indices.get) if x is None else x]

    def estimate(self, x, reward):
        kept = abs(reward) <= self.threshold(self.n[x])
        self.total[x] = self.total.get(x, 0.0) + reward * kept
        return self.total[x] / self.n[x]

    def observe(self, point, reward):
        (x,) = point
        self.n[x] = self.n.get(x, 0) + 1
        self.radii[x] = self.radius(self.n[x])
        self.indices[x] = self.estimate(x, reward) + self.optimism * self.radii[x]
        self.forced = x if self.n[x] < self.replay else None


class Admm(Adtm, Medians):
    def __init__(self, problem):
        super().__init__(problem)
        self.level += 1 / 8
        self.k, self.replay, self.known = math.floor(8 * self.level), 16 * self.level, {}

    def raised(self):
        return max(self.problem.v, 1 / (36 * math.sqrt(2)))

    def radius(self, n):
        return (12 * self.raised()) ** (1 / self.p) * (16 * self.level / n) ** (self.e / self.p)

    def estimate(self, x, reward):
        sums = self.total.setdefault(x, [0.0])
        sums.append(sums[-1] + reward)
        if self.n[x] % self.k == 0:
            self.known[x] = self.median(sums, self.k)
        return self.known.get(x, 0.0)


class Tem:
    def __init__(self, problem):
        self.problem, self.level = problem, math.log(1 / problem.delta)

    truncate = RuneTem.truncate

    def threshold(self, number, n):
        return (self.problem.v * number / self.level) ** (1 / (1 + self.problem.epsilon))

    def __call__(self, samples):
        n = len(samples)
        return sum(self.truncate(x, self.threshold(i, n)) for i, x in enumerate(samples, 1)) / n


class Mom(Medians):
    def __init__(self, problem):
        self.k = math.ceil(8 * math.log(1 / problem.delta))

    def cut(self, samples):
        edges = self.edges(len(samples), self.k)
        return [samples[a:b] for a, b in zip(edges, edges[1:])]

    def __call__(self, samples):
        if len(samples) < self.k:
            raise ValueError("too few samples")
        return self.middle([sum(block) / max(len(block), 1) for block in self.cut(samples)])
