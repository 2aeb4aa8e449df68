"""How a study was run, and what it left out."""

import json
from pathlib import Path
from typing import Any

from sociolect.read.report.study import Row, Study, is_path, records
from sociolect.stages.ingest.tables import INGESTED_FILES

_MOST_LEFT_OUT = 500  # a monthly dump has over 100,000 small communities


def run_page(study: Study) -> dict[str, Any]:
    census = study.census.sort_values(["comments", "community"], ascending=[False, True])
    left_out = census[~census.included.eq(True)]
    counts = ["lines", "stored", "duplicates", "filtered", "rejected"]
    sources = study.results.reader.rows(INGESTED_FILES, ["status", *counts])
    reasons = left_out.groupby("reason").agg(communities=("community", "size"), comments=("comments", "sum"))
    return {
        "stages": [
            _stage(study.runs[n]) if n in study.runs else {"stage": n, "state": s}
            for n, s in study.states.items()
        ],
        "included": records(census[census.included.eq(True)]),
        "left_out": records(left_out.head(_MOST_LEFT_OUT)),
        "reasons": records(reasons.reset_index()),
        "sources": {name: int(sources[name].sum()) for name in counts}
        | {"files": len(sources), "failed": int((sources.status == "failed").sum())},
    }


def _stage(run: Row) -> Row:
    settings = run["settings"]
    section = getattr(settings, run["stage"])
    chosen = [
        {
            "name": f"{run['stage']}.{name}",
            "value": Path(value).name if is_path(value) else json.dumps(value, ensure_ascii=False),
            "changed": value != type(section).model_fields[name].default,
            "meaning": type(section).model_fields[name].description,
        }
        for name, value in section
    ]
    return run | {
        "started": f"{run['started_at']:%Y-%m-%d %H:%M}",
        "seed": settings.seed,
        "preset": settings.preset,
        "settings": chosen,
    }
