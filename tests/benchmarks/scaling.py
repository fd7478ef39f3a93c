"""Prints what a second thread gains, beside what two independent processes gain in the same run."""

import json
import subprocess
import sys

ROUNDS = 5
PAIRS = {
    "wide graph": ("Branches/1/", "Branches/2/"),
    "large batch": ("LargeBatch/1/", "LargeBatch/2/"),
    "two callers": ("Callers/.*threads:1", "Callers/.*threads:2"),
}


def runs_per_second(program: str, name: str, processes: int = 1) -> float:
    line = [
        program,
        f"--benchmark_filter=^{name}",
        "--benchmark_format=json",
        "--benchmark_min_time=0.4",
    ]
    started = [subprocess.Popen(line, stdout=subprocess.PIPE) for _ in range(processes)]
    reports = [json.loads(process.communicate()[0]) for process in started]
    return sum(float(report["benchmarks"][0]["items_per_second"]) for report in reports)


def main(program: str) -> None:
    for title, (one, two) in PAIRS.items():
        rounds = [
            (
                runs_per_second(program, one),
                runs_per_second(program, two),
                runs_per_second(program, one, 2),
            )
            for _ in range(ROUNDS)
        ]
        alone, threads, processes = map(max, zip(*rounds, strict=True))
        gains = f"two threads {threads / alone:.2f}x, two processes {processes / alone:.2f}x"
        print(f"{title}: {gains}, {threads / processes:.0%} of that")


if __name__ == "__main__":
    main(sys.argv[1])
