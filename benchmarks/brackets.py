"""Prints the table of constants in docs/method.md."""

from banditcheck.verify import sharpen

if __name__ == "__main__":
    print("| Claim | n | Stated | ε = 0.3 | ε = 0.5 | ε = 1 |\n|---|---|---|---|---|---|")
    for claim, n in (("gou2023.prop1", 1000), ("gou2023.prop2", 73), ("gou2023.prop2", 999)):
        found = [sharpen(claim, epsilon=epsilon, delta=0.01, n=n) for epsilon in (0.3, 0.5, 1)]
        cells = " | ".join(f"{each.refuted_below:.3f} to {each.proved_above:.3f}" for each in found)
        print(f"| `{claim}` | {n:,} | {found[0].stated:g} | {cells} |", flush=True)
