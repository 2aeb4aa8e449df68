"""What a Python worker loads once and keeps between tasks."""

import gc
import os
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from pyspark import TaskContext
from upath import UPath

from sociolect.core.job import Job
from sociolect.stages.senses.hub import Source
from sociolect.stages.senses.models import Inventory, WordModel
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.settings import SenseSettings
from sociolect.text.terms import places
from sociolect.warehouse.session import spark_context

if TYPE_CHECKING:
    from sociolect.stages.senses.encoder import Encoder
    from sociolect.stages.senses.methods import Method


def load_method(recipe: Recipe, settings: SenseSettings) -> "Method":
    gc.set_threshold(100_000)  # importing makes a million objects, and no garbage to look for
    import torch

    from sociolect.stages.senses.methods import make_method

    torch.set_num_threads(_task().cpus())
    return make_method(recipe, _encoder(recipe.source, task_device(), settings.precision, settings.compile))


def task_device() -> str:
    import torch

    gpu = _task().resources().get("gpu")
    return choose_device(gpu.addresses if gpu else [], torch.cuda.device_count())


def check_gpus(job: Job) -> None:
    """A driver too old for PyTorch's CUDA hides the cards, and the stage would silently take days."""
    if spark_context(job.spark) and job.spark.conf.get("spark.task.resource.gpu.amount", None):
        probe = job.spark.range(1).mapInArrow(
            lambda _: [pa.record_batch({"device": [task_device()]})], "device string"
        )
        if probe.collect()[0].device == "cpu":
            job.note("Spark schedules GPUs, but PyTorch finds none, so CPUs encode. Check the NVIDIA driver.")
            job.progress.say(job.run.notes[-1])


def choose_device(addresses: list[str], cards: int) -> str:
    """The task's GPU. Where Spark schedules none, the workers spread over the machine's."""
    if not cards:
        return "cpu"
    if not addresses:
        return f"cuda:{os.getpid() % cards}"
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    if addresses[0] in visible:
        return f"cuda:{visible.index(addresses[0])}"
    return f"cuda:{int(addresses[0]) % cards if addresses[0].isdigit() else 0}"


@lru_cache(maxsize=1)
def load_inventory(folder: UPath, dtype: type) -> Inventory:
    def models() -> Iterator[tuple[str, WordModel]]:
        for batch in _batches(folder, ["word", "prototypes", "prototype_senses", "floor"], 32):
            for word, prototypes, senses, floor in zip(*batch.to_pydict().values(), strict=True):
                rows: np.ndarray = np.frombuffer(prototypes, dtype).reshape(len(senses), -1)
                yield word, WordModel(rows, np.array(senses, np.int32), floor)

    return Inventory(models())


@lru_cache(maxsize=1)
def load_grid(folder: UPath, column: str, communities: tuple[str, ...], words: tuple[str, ...]) -> np.ndarray:
    """A column of the shared pairs, as communities by words."""
    grid = np.zeros((len(communities), len(words)), np.float32)
    for batch in _batches(folder, ["community", "word", column], 1 << 17):
        rows, columns = (
            places(batch["community"], pa.array(communities)),
            places(batch["word"], pa.array(words)),
        )
        grid[rows[columns >= 0], columns[columns >= 0]] = batch[column].to_numpy()[columns >= 0]
    return grid


def _task() -> TaskContext:
    task = TaskContext.get()
    assert task is not None, "only a task has cores and a GPU"
    return task


@lru_cache(maxsize=1)
def _encoder(source: Source, device: str, precision: str, compiled: bool) -> "Encoder":
    from sociolect.stages.senses.encoder import Encoder

    return Encoder(source, device, precision, compiled=compiled)


def _batches(folder: UPath, columns: list[str], size: int) -> Iterator[pa.RecordBatch]:
    from pyarrow.parquet import ParquetFile

    for path in sorted(folder.glob("*.parquet")):
        with path.open("rb") as file:
            yield from ParquetFile(file).iter_batches(size, columns=columns)
