"""Real comments in arrangements of our choosing, for skew.py and controls.py."""

from pathlib import Path

import pandas as pd

from sociolect.stages.ingest.tables import COMMENTS
from sociolect.study import ingesting
from sociolect.study.settings import Settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse

_COLUMNS = ["id", "community", "author_id", "created_at", "parent_id", "link_id", "body"]


def read_comments(warehouse: Path) -> pd.DataFrame:
    return Reader(Warehouse(warehouse)).rows(COMMENTS, _COLUMNS).sort_values("id", ignore_index=True)


def ingested(comments: pd.DataFrame, folder: Path) -> Warehouse:
    """The warehouse in `folder`, with these comments."""
    folder.mkdir(parents=True, exist_ok=True)
    records = comments.assign(created_at=comments.created_at.map(pd.Timestamp.timestamp)).rename(
        columns={"community": "subreddit", "author_id": "author", "created_at": "created_utc"}
    )
    if not (dump := folder / "comments.parquet").exists():
        records.fillna({"body": "[removed]"}).to_parquet(dump, index=False)
    warehouse = Warehouse(folder / "warehouse")
    ingesting.ingest(warehouse, [str(dump)], Settings())
    return warehouse
