"""What a warehouse holds, what is stale, and what was dropped and why."""

import json
from collections import Counter
from typing import Any

import pandas as pd

from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.ingest.tables import INGESTED_FILES
from sociolect.study.erasure import months_with_deletions, unfinished_forgetting
from sociolect.study.planner import Planner
from sociolect.study.stages import STAGES


def stage_states(planner: Planner, study: str | None = None) -> pd.DataFrame:
    """Each step's latest run, with its `state`."""
    steps = [step for step in planner.runs if study in (None, step.study)]
    planner.take_stock(steps)
    steps.sort(key=lambda step: (step.study, str(step.period), STAGES.index(step.stage)))
    rows = [
        {"study": step.study, "period": run.period, "stage": run.stage, "state": planner.state(step)}
        | {"run_id": run.run_id, "started": f"{run.started_at:%Y-%m-%d %H:%M}", "seconds": run.seconds}
        | {"counts": run.counts, "notes": [*run.notes, *filter(None, [run.error])]}
        for step in steps
        for run in [planner.runs[step]]
    ]
    columns = ["study", "period", "stage", "state", "run_id", "started", "seconds", "counts", "notes"]
    return pd.DataFrame(rows, columns=columns).astype({"seconds": float})


def unfinished_work(planner: Planner) -> list[str]:
    """What an interrupted command or damage has left, in sentences."""
    digests, found = planner.digests, []
    next_write = "The next ingest, run, update or forget finishes it."
    if len(unfinished_forgetting(planner.reader)):
        found.append(f"A forget was interrupted, so its authors' comments may still be here. {next_write}")
    elif months := months_with_deletions(planner.reader):
        found.append(f"Erasing the deleted comments of {_span(months)} was interrupted. {next_write}")
    elif months := sorted(digests.outdated - digests.damaged):
        found.append(f"A change to the comments of {_span(months)} is not yet accounted for. {next_write}")
    if digests.damaged:
        found.append(
            f"Comments of {_span(sorted(digests.damaged))} are missing or damaged. "
            "Restore the files, or ingest the sources again."
        )
    return found


def sources(planner: Planner) -> dict[str, Any]:
    files, months = planner.reader.rows(INGESTED_FILES), planner.digests.comments_by_month()
    filtered = sum((Counter(json.loads(reasons)) for reasons in files.filtered_by_reason), Counter[str]())
    lines = {name: int(files[name].sum()) for name in ("lines", "stored", "duplicates", "rejected")}
    return {
        "comments": sum(months.values()),
        "months": list(months),
        "sources": int((files.status == "ingested").sum()),
        "lines": lines | {f"filtered ({reason})": count for reason, count in filtered.items()},
        "failed": files.loc[files.status.isin(["failed", "unfinished"]), ["path", "error"]].to_dict(
            "records"
        ),
    }


def left_out(planner: Planner, study: str | None = None) -> pd.DataFrame:
    """The communities that each study and period left out, by reason, with the largest five."""
    query = f"""SELECT study, period, reason, communities, community FROM (
                  SELECT study, period, reason, community, count(*) OVER same AS communities,
                         row_number() OVER (PARTITION BY study, period, reason
                                            ORDER BY comments DESC, community) AS place
                  FROM communities WHERE NOT included {"AND study = :study" if study else ""}
                  WINDOW same AS (PARTITION BY study, period, reason)
                ) AS ranked WHERE place <= 5 ORDER BY study, period, reason, place"""
    key = ["study", "period", "reason", "communities"]
    if not planner.stock.of(COMMUNITIES).is_sound:
        return pd.DataFrame(columns=[*key, "largest"])
    rows = planner.reader.ask(query, [COMMUNITIES], None, **({"study": study} if study else {}))
    return rows.groupby(key).community.agg(largest=", ".join).reset_index()


def _span(months: list[str]) -> str:
    return ", ".join(months) if len(months) <= 3 else f"{len(months)} months from {months[0]} to {months[-1]}"
