"""Writes the tutorial's made-up customers of a subscription service, about 6% of whom leave in a quarter."""

import math
import random

import pandas as pd


def chance_of_leaving(customer: dict) -> float:
    """What a model has to find: smooth effects, a step and two interactions. The other columns are noise."""
    is_monthly = customer["contract"] == "monthly"
    log_odds = -4.6 + 0.9 * is_monthly
    log_odds += 2.2 * is_monthly * math.exp(-customer["tenure_months"] / 8)
    log_odds += (2.2 if is_monthly else 1.5) * (customer["support_calls"] >= 3)
    log_odds += 2.0 * math.exp(-(customer["logins"] or 0) / 3)
    return 1 / (1 + math.exp(-log_odds))


def customers(n_rows: int, seed: int, mean_calls: float = 1.2) -> pd.DataFrame:
    draw = random.Random(seed)
    rows = []
    for number in range(n_rows):
        customer = {
            "customer_id": seed * 100_000 + number,
            "contract": draw.choices(["monthly", "annual", "two-year"], [4, 4, 2])[0],
            "tenure_months": 1 + int(draw.expovariate(1 / 26)),
            "support_calls": int(draw.expovariate(1 / mean_calls)),
            "logins": int(draw.expovariate(1 / 16)) if draw.random() < 0.97 else None,
            "monthly_fee": round(draw.uniform(10, 90), 2),
            "region": draw.choice(["north", "south", "east", "west"]),
        }
        rows.append(customer | {"churned": "yes" if draw.random() < chance_of_leaving(customer) else "no"})
    return pd.DataFrame(rows).astype({"logins": "Int64"})


if __name__ == "__main__":
    quarters = {"q1.csv": customers(30_000, 1), "q2.csv": customers(10_000, 2)}
    quarters["q3.csv"] = customers(10_000, 3, mean_calls=3)  # An outage has more of them calling.
    for name, table in quarters.items():
        table.to_csv(name, index=False)
        print(f"Wrote {len(table):,} customers to {name}.")
