"""Write ten days of KServe events to logs/. On the last day, baskets arrive in cents."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

DAYS, REQUESTS, INSTANCES = 10, 150, 4


def event(kind: str, request_id: str, time: datetime, data: dict[str, object]) -> str:
    return json.dumps(
        {
            "specversion": "1.0",
            "type": f"org.kubeflow.serving.inference.{kind}",
            "source": "http://localhost:9081/",
            "id": request_id,
            "time": time.isoformat(),
            "inferenceservicename": "cvr",
            "datacontenttype": "application/json",
            "data": data,
        }
    )


def main() -> None:
    random = np.random.default_rng(0)
    logs = Path(__file__).parent / "logs"
    logs.mkdir(exist_ok=True)
    for day in range(DAYS):
        midnight = datetime(2026, 3, 1 + day, tzinfo=UTC)
        lines = []
        for number in range(REQUESTS):
            age = random.integers(18, 80, INSTANCES)
            basket = random.lognormal(3, 0.5, INSTANCES) * (100 if day == DAYS - 1 else 1)
            score = 1 / (1 + np.exp(3 - age / 40 - basket / 50))
            name, time = f"{day}-{number}", midnight + timedelta(days=number / REQUESTS)
            instances = np.column_stack([age, basket]).tolist()
            lines.append(event("request", name, time, {"instances": instances}))
            lines.append(event("response", name, time, {"predictions": score.tolist()}))
        (logs / f"{midnight:%Y-%m-%d}.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
