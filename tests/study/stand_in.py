"""A warehouse in memory, and stages whose work is a hash of all that they are handed.

The planner, the runner, the manifest, the digests, the run record and the order of erasure are the real ones.
`Clean` works out the same hashes straight from the comments, as a run on an empty warehouse would.
"""

import zlib
from collections import Counter
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa

from sociolect.core.job import Work
from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.core.run import Run, new_run_id
from sociolect.core.stage import Stage
from sociolect.core.table import Holds
from sociolect.core.workload import Estimate
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.ingest.ledger import announce
from sociolect.stages.ingest.pseudonyms import load_pseudonyms
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.study.erasure import finish_changes
from sociolect.study.hashing import hashed
from sociolect.study.opening import read_state, writing
from sociolect.study.repair import mend_comments
from sociolect.study.stages import CORPUS, SENSES, SOCIAL, STAGES, WORDS, needs, uses
from sociolect.study.step import Step
from sociolect.warehouse.local import connect
from sociolect.warehouse.local_writes import arrow_schema
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.sql import listed
from sociolect.warehouse.stock import Shelf, Stock
from sociolect.warehouse.store import Warehouse

FOREIGN = "kaffee"  # a community that only its text shows to be left out
OWNER = {table.name: stage for stage in STAGES for table in stage.writes}


class Killed(BaseException):
    """Like a kill, it passes every handler."""


class Rows(list):
    def drop(self, *names):
        return Rows({key: value for key, value in row.items() if key not in names} for row in self)

    def select(self, names):
        return self


class Memory(Warehouse):
    def __init__(self, folder):
        super().__init__(folder)
        self.tables, self.damaged, self.comments_read = {}, set(), 0
        self.commits_left = float("inf")

    def exists(self, name):
        return name in self.tables

    def create(self, table, properties=None):
        self.tables.setdefault(table.name, [])

    def read(self, table, **equal_to):
        self.comments_read += table is COMMENTS
        wanted = listed(equal_to).items()
        return Rows(row for row in self.tables.get(table.name, []) if all(row.get(k) in v for k, v in wanted))

    def write_rows(self, table, rows, replacing=None):
        self.commits_left -= 1
        if self.commits_left < 0:
            raise Killed
        replaced = self.read(table, **replacing) if replacing else []
        added = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else map(dict, rows)
        kept = [row for row in self.tables.get(table.name, []) if not any(row is gone for gone in replaced)]
        self.tables[table.name] = [*kept, *added]
        self.damaged.discard((table.name, *map(str, (replacing or {}).values())))

    def frame(self, table, rows):
        return Rows(rows)

    def prepare(self, comments):
        pass

    def writing(self):
        return nullcontext()


def install(patch):
    def rows(reader, table, columns=None, **equal_to):
        names = columns or table.column_names
        found = [[row.get(name) for name in names] for row in reader.warehouse.read(table, **equal_to)]
        return pd.DataFrame(found, columns=names, dtype=object)

    def ask(reader, query, tables, months=None, **parameters):
        if "max(sequence)" in query:  # DuckDB would take most of the test's time
            return pd.DataFrame([[len(reader.warehouse.tables.get("runs", [])) - 1]])
        return reader._duckdb(
            _database(), query, tables, {} if months is None else {"month": months}, parameters
        )

    def add_view(reader, connection, table, wanted):
        connection.register(
            table.name, pa.Table.from_pylist(reader.warehouse.read(table, **wanted), _schema(table))
        )

    def count(stock, table):
        warehouse = stock.reader.warehouse
        parts = Counter(
            tuple(row[name] for name in table.partitioned_by) for row in warehouse.tables.get(table.name, [])
        )
        damaged = {tuple(part): [] for name, *part in warehouse.damaged if name == table.name}
        return Shelf(warehouse.exists(table.name), True, parts, damaged)

    def erase_authors(warehouse, table, authors, comments):
        if table.holding(Holds.AUTHOR):
            warehouse.write_rows(table, [], {"author_id": authors})

    for owner, name, stand_in in [
        (Reader, "rows", rows),
        (Reader, "ask", ask),
        (Reader, "_add_view", add_view),
        (Reader, "properties", lambda reader, table: {}),
        (Stock, "_count", count),
        (Stock, "take", lambda stock, tables: None),
        (Work, "materialise", lambda work, rows: rows),
        (Stage, "steps", SimpleNamespace(plan=lambda *_: Estimate("some", 1), run=work)),
    ]:
        patch.setattr(owner, name, stand_in)
    for name in (
        "opening.mend_records",
        "update.tidy",
        "erasure.purge",
        "erasure._erase_words",
    ):
        patch.setattr(f"sociolect.study.{name}", lambda *_: None)
    patch.setattr("sociolect.warehouse.runs.compact", lambda *_: None)
    patch.setattr("sociolect.study.runner.measure_workload", lambda *_: SimpleNamespace(comments=0))
    patch.setattr("sociolect.study.forget.load_pseudonyms", lambda *_: pseudonyms())
    patch.setattr("sociolect.warehouse.erasing.erase_authors", erase_authors)
    patch.setattr("sociolect.warehouse.erasing.erase_text", lambda *_: None)


def ingest(warehouse, *comments):
    """Each is (id, month, community, author), with a fifth item for its deletion."""
    with writing(warehouse, Progress()) as planner:
        mend_comments(planner, Progress())
        work = Work(planner.reader, Run(new_run_id(), "ingest"))
        announce(
            work, {month for _, month, *_ in comments}, {month for _, month, _, _, *gone in comments if gone}
        )
        rows = [
            {"id": id_, "month": month, "community": community, "author_id": pseudonyms().of(author)}
            | {
                "body_state": "deleted" if gone else "text",
                "digest": zlib.crc32(f"{id_}{author}{gone}".encode()),
            }
            for id_, month, community, author, *gone in comments
        ]
        warehouse.write_rows(COMMENTS, rows, {"id": [row["id"] for row in rows]})
        active = [
            row | {"top_level_comments": 1, "id_hashes": [zlib.crc32(row["id"].encode())]} for row in rows
        ]
        warehouse.write_rows(AUTHOR_ACTIVITY, active, {"id": [row["id"] for row in rows]})
        finish_changes(planner.reader, Progress())


def work(job, settings):
    """In place of every stage's `run`."""
    stage = job.stage
    seed = job.settings.get("seed")
    if stage is CORPUS:
        communities, value = corpus(job.read(COMMENTS), settings, seed)
        job.run.outputs["communities"] = {
            row["community"]: row["usable"] for row in communities if row["included"]
        }
        job.count("sampled", sum(job.run.outputs["communities"].values()))
    else:
        handed = {}
        for table in (*stage.reads, *filter(job.has, stage.reads_if_current)):
            months = job.earlier.get(table, ()) if "period" in table.key or table is COMMENTS else ()
            handed[table.name] = content(job.read(table, months))
        if job.settings.get("words.background"):
            handed["background"] = [
                content(job.read_background(table))[:1] for table in stage.reads_of_background
            ]
        for table in stage.keeps:
            part = dict.fromkeys(table.partitioned_by[1:], "one")
            job.rely_on(table, **part)
            if not job.read(table):
                job.write_rows(table, [{"value": f"learnt in {job.period} by {job.run.run_id}"}], **part)
                job.count(stage.fixes[0].name, 1)
            handed[table.name] = content(job.read(table))
        value = result(stage, settings, job.settings, handed)
    if stage is SOCIAL:
        job.count("word_cutoff", settings.word_cutoff or int(value[:4], 16) / 2**16)
        if "sense_scores" in handed:
            job.count("sense_cutoff", settings.sense_cutoff or int(value[4:8], 16) / 2**16)
    for table in stage.writes:
        if table not in stage.keeps:
            job.write_rows(
                table, communities if table is COMMUNITIES else [{"value": of_table(table, value, job.read)}]
            )


def corpus(comments, settings, seed):
    sizes = Counter(row["community"] for row in comments)
    ranked = sorted(sizes, key=lambda name: (-sizes[name], name))
    chosen = settings.communities or ranked[: settings.top]
    usable = Counter(row["community"] for row in comments if row["body_state"] == "text")
    kept = [
        name
        for name in ranked
        if name in chosen and usable[name] >= settings.min_comments and name != FOREIGN
    ]
    rows = [
        {
            "community": name,
            "usable": usable[name],
            "included": name in kept,
            "reason": None if name in kept else "no",
        }
        | {"value": f"{name} {sizes[name]} {name in kept}"}
        for name in ranked
    ]
    sample = content(row for row in comments if row["community"] in kept)
    return rows, hashed(sample, seed, settings.sample_size, settings.drop_markup)


def result(stage, own, outside, handed):
    stated = own.model_dump(exclude={"train_on", "compile"})
    return hashed(stage.name, stated, dict(outside), handed)


def of_table(table, value, read):
    """Word counts follow from the sample alone, as the real ones do."""
    return hashed(content(read(WORDS.reads[0]))) if table.name == "word_counts" else value


def content(rows):
    """A result's value, an active author's comment, or a comment's digest."""
    return sorted(
        str(row.get("value") or (row["id"] if "id_hashes" in row else row["digest"])) for row in rows
    )


class Clean:
    """What a clean run would write, with each stage's own last settings and today's inventory."""

    def __init__(self, warehouse):
        self.warehouse, self.planner = warehouse, read_state(warehouse)
        self.rows = cache(self._rows)

    def differences(self):
        """The tables of current steps that hold anything else."""
        return [
            (step.study, str(step.period), table.name)
            for step in self.planner.runs
            if self.planner.state(step) == "current"
            for table in step.stage.writes
            if content(self.warehouse.read(table, **table.scope(step.study, str(step.period))))
            != content(self.rows(step.study, step.period, table))
        ]

    def settings(self, step):
        return self.planner.settings_of(self.planner.runs[step])

    def _rows(self, study, period, table):
        if table.name not in OWNER:
            return [row for row in self.warehouse.read(table) if row["month"] in period]
        step = Step(study, period, OWNER[table.name])
        stage, own = step.stage, getattr(self.settings(step), step.stage.name)
        if table in stage.keeps:
            return self.warehouse.read(table, study=study)
        if stage is CORPUS:
            communities, value = corpus(self.rows(study, period, COMMENTS), own, self.settings(step).seed)
            return communities if table is COMMUNITIES else [{"value": value}]
        if table.name == "word_counts":
            return [{"value": of_table(table, None, lambda other: self.rows(study, period, other))}]

        present = [
            *needs(stage),
            *(other for other in uses(stage) if self.planner.can_be_read(step.at(other))),
        ]
        outside = {key: self._outside(step, key, present) for key in stage.reads_settings}
        handed = {
            other.name: content(self._handed(step, other))
            for other in (*stage.reads, *stage.reads_if_current, *stage.keeps)
            if OWNER.get(other.name, stage) in (*present, stage)
        }
        if background := outside.get("words.background"):
            handed["background"] = [
                content(self.rows(background, period, t)) for t in stage.reads_of_background
            ]
        return [{"value": result(stage, own, outside, handed)}]

    def _outside(self, step, key, present):
        """Another stage's setting has the value that it ran with."""
        owner = next((other for other in present if key.startswith(f"{other.name}.")), step.stage)
        return self.settings(step.at(owner)).get(key)

    def _handed(self, step, table):
        periods = [step.period]
        if step.stage.reads_earlier_months and table not in SENSES.keeps:
            now = step.at(OWNER.get(table.name, CORPUS))
            for then in (
                now._replace(period=Period.parse(m))
                for m in step.period.before(self.settings(step).trends.months)
            ):
                if self.planner.can_be_read(then) and self._history(then) == self._history(now):
                    periods.append(then.period)
        rows = [row for period in periods for row in self.rows(step.study, period, table)]
        if table in (COMMENTS, COMMUNITIES):
            kept = [
                row["community"] for row in self.rows(step.study, step.period, COMMUNITIES) if row["included"]
            ]
            rows = [row for row in rows if row["community"] in kept]
        return rows

    def _history(self, step):
        read = [
            step.at(s)
            for s in (*needs(step.stage), *uses(step.stage))
            if self.planner.can_be_read(step.at(s))
        ]
        return [
            result(each.stage, getattr(self.settings(each), each.stage.name), {}, None)
            + str(self.settings(each).seed if "seed" in each.stage.reads_settings else "")
            for each in (*read, step)
        ]


@cache
def pseudonyms():
    return load_pseudonyms(SimpleNamespace(properties=lambda table: {}), None, "the stand-in's key")


_database, _schema = cache(connect), cache(arrow_schema)
