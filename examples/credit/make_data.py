"""Writes made-up loan applications to train.csv and night.csv in the current folder."""

import csv
import math
import random
from datetime import date, timedelta

RISK_OF_CODE = {"A": -0.4, "B": 0.5, "C": 0.2, "": 0.2}


def application(number: int, generator: random.Random) -> dict[str, object]:
    def below(limit: int) -> int:
        return int(limit * generator.random())

    def with_gaps(value: object) -> object:
        return "" if generator.random() < 0.05 else value

    income = 15_000 + below(50_000) + below(50_000)
    debt = round(income * 1.4 * generator.random() ** 2)
    applied = date(2024, 1, 1) + timedelta(below(366))
    tenure = below(4000)
    code = list(RISK_OF_CODE)[below(4)]
    late_payments = below(2) * below(5)
    risk = 2 * debt / income - tenure / 2000 - income / 50_000 + late_payments / 2 - 1
    return {
        "id": number,
        "income": with_gaps(income),
        "debt": with_gaps(debt),
        "applied": applied,
        "opened": with_gaps(f"{applied - timedelta(tenure):%m/%d/%Y}"),
        "code": code,
        "late_payments": late_payments,
        "defaulted": int(generator.random() < 1 / (1 + math.exp(-risk - RISK_OF_CODE[code]))),
    }


def write(name: str, rows: list[dict[str, object]]) -> None:
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    generator = random.Random(7)
    write("train.csv", [application(number, generator) for number in range(1, 5001)])
    night = [application(number, generator) for number in range(9001, 9101)]
    for row in night:
        del row["defaulted"]
    night[16]["applied"] = "2024-02-30"
    night[57]["opened"] = "31/12/2019"
    write("night.csv", night)


if __name__ == "__main__":
    main()
