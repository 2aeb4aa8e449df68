"""The Spark session: the one at hand on a cluster or in a notebook, otherwise a quiet local one."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import IO, TYPE_CHECKING

from platformdirs import user_cache_path

from sociolect.core.errors import SociolectError, explained
from sociolect.warehouse.java import check_java, delta_jars, failure, open_spark_log, s3_jars
from sociolect.warehouse.machine import jvm_heap_bytes, local_cores

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

DELTA_CONF = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
# A small job ends before the optimising compiler has paid for itself. Turning that off shrinks the code
# cache to 48 MB, which Spark overflows, so its size is given too.
SMALL_JOB_JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
_LOCAL_NAME = "sociolect"
_SHUFFLE_WIDTH = "spark.sql.adaptive.coalescePartitions.initialPartitionNum"
_COMMENTS_PER_PARTITION = 250_000


@explained()
def get_session(*, s3: bool = False) -> "SparkSession":
    """The session at hand, or else a new local one with Delta and, if asked for, S3."""
    try:
        from pyspark.sql import SparkSession
    except ModuleNotFoundError:
        raise SociolectError('Spark is not installed. In the checkout, run: pip install ".[local]"') from None

    if session := SparkSession.getActiveSession():
        _require_delta(session)
        return session
    if "SPARK_REMOTE" in os.environ or "DATABRICKS_RUNTIME_VERSION" in os.environ:
        return SparkSession.builder.getOrCreate()
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        return SparkSession.builder.config(map=dict(_submitted_conf())).getOrCreate()
    check_java()
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # or each of the JVM's many threads keeps freed memory
    conf = _local_conf() | (s3_conf() if s3 else {})
    builder = SparkSession.builder.config(map=dict(conf))
    with open_spark_log() as log:
        try:
            with _output_to(log):
                return builder.getOrCreate()
        except RuntimeError as error:
            log.seek(0)
            printed = log.read().decode(errors="replace")
            raise failure("Spark did not start.", printed, log, "TMPDIR") from error


def total_cores(spark: "SparkSession") -> int:
    """How many tasks run at once. Spark Connect does not tell, so there the shuffle width stands in."""
    if context := spark_context(spark):
        return int(context.defaultParallelism)
    width = str(spark.conf.get("spark.sql.shuffle.partitions"))
    return int(width) if width.isdigit() else 200


def share_of_tasks(spark: "SparkSession") -> float | None:
    """How far the running Spark stages are, if they have enough tasks to tell."""
    if (context := spark_context(spark)) is None:
        return None
    tracker = context.statusTracker()
    stages = [stage for id_ in tracker.getActiveStageIds() if (stage := tracker.getStageInfo(id_))]
    tasks = sum(stage.numTasks for stage in stages)
    return sum(stage.numCompletedTasks for stage in stages) / tasks if tasks > total_cores(spark) else None


def fit_shuffles(spark: "SparkSession", comments: int) -> None:
    """Widen our own local session's shuffles with the data, so that a task's part stays in memory."""
    context = spark_context(spark)
    if context and context.appName == _LOCAL_NAME and spark.conf.get(_SHUFFLE_WIDTH, None):
        spark.conf.set(_SHUFFLE_WIDTH, str(_shuffle_width(comments)))


def _shuffle_width(comments: int) -> int:
    """Adaptive execution merges the partitions of a small shuffle."""
    return max(8 * local_cores(), comments // _COMMENTS_PER_PARTITION)


def spark_context(spark: "SparkSession") -> "SparkContext | None":
    """None under Spark Connect."""
    return None if ".connect." in type(spark).__module__ else spark.sparkContext


def _require_delta(spark: "SparkSession") -> None:
    """An extension cannot be added to a running session, and without it the first write fails obscurely."""
    is_ours_to_check = spark_context(spark) and "DATABRICKS_RUNTIME_VERSION" not in os.environ
    if is_ours_to_check and "Delta" not in str(spark.conf.get("spark.sql.extensions", "")):
        raise SociolectError("This Spark session has no Delta. Start yours with sociolect.spark_session().")


def _submitted_conf() -> dict[str, str]:
    """Under spark-submit: nothing where Delta is set up, as on EMR, and otherwise what sets it up.

    PySpark has no public way to read the submitted settings before a context starts, when an extension can
    still be added. The pinned PySpark bounds these two private names, and a test submits a job without Delta.
    """
    from pyspark import SparkConf, SparkContext

    SparkContext._ensure_initialized()
    given, jvm = SparkConf(), SparkContext._jvm
    extensions = given.get("spark.sql.extensions", "")
    if "DeltaSparkSessionExtension" in extensions or jvm is None:
        return {}
    conf = DELTA_CONF | {
        "spark.sql.extensions": f"{extensions},{DELTA_CONF['spark.sql.extensions']}".lstrip(",")
    }
    loader = jvm.Thread.currentThread().getContextClassLoader()
    if not loader.getResource("io/delta/sql/DeltaSparkSessionExtension.class"):
        for jar in delta_jars():
            loader.addURL(jvm.java.net.URL(jar.as_uri()))  # the driver has already started
        conf["spark.jars"] = ",".join(filter(None, [given.get("spark.jars", ""), *map(str, delta_jars())]))
    return conf


def _local_conf() -> dict[str, str]:
    cores = local_cores()
    return DELTA_CONF | {
        "spark.master": f"local[{cores}]",
        "spark.app.name": _LOCAL_NAME,
        "spark.jars": ",".join(map(str, delta_jars())),
        "spark.driver.memory": f"{jvm_heap_bytes() >> 20}m",
        # Java ignores TMPDIR, with which a user moves Spark's shuffles off a small disk.
        "spark.driver.extraJavaOptions": f'-XX:+UseParallelGC "-Djava.io.tmpdir={tempfile.gettempdir()}"',
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        "spark.sql.ui.explainMode": "simple",
        # Idle workers take turns, so each spare one would come to hold a model of its own.
        "spark.python.factory.idleWorkerMaxPoolSize": str(cores),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        # A laptop that wakes from sleep must not declare its own executor dead.
        "spark.network.timeout": "7d",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(user_cache_path("sociolect") / "spark-warehouse"),
        "spark.sql.shuffle.partitions": str(cores),
        _SHUFFLE_WIDTH: str(_shuffle_width(0)),
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": str(cores),
        "spark.sql.sources.parallelPartitionDiscovery.threshold": "10000",
        # A task that writes a month or two then need not sort its rows by month.
        "spark.sql.maxConcurrentOutputFileWriters": "4",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        # Small row groups let a question about one community or word skip the others.
        "spark.hadoop.parquet.block.row.count.limit": "200000",
        "spark.hadoop.parquet.block.size": str(32 << 20),
        "spark.sql.codegen.cache.maxEntries": "1000",
        "spark.databricks.delta.snapshotPartitions": "1",
        # Without it Hadoop's checksum files double the folder, and other Delta writers leave them stale.
        "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    }


def s3_conf() -> dict[str, str]:
    """Spark then finds S3, and its credentials, as Python's s3fs does."""
    credentials = (
        "com.amazonaws.auth.DefaultAWSCredentialsProviderChain"
        if version("pyspark") < "4"
        else "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
    )
    conf = {
        "spark.driver.extraClassPath": os.pathsep.join(map(str, s3_jars())),
        "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.LocalFileSystem",  # s3a buffers through no other
        "spark.hadoop.fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
        "spark.hadoop.fs.s3a.aws.credentials.provider": credentials,
    }
    if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
        conf |= {"spark.hadoop.fs.s3a.endpoint": endpoint, "spark.hadoop.fs.s3a.path.style.access": "true"}
    return conf


@contextmanager
def _output_to(log: IO[bytes]) -> Iterator[None]:
    """A process started inside this block writes to `log` for its whole life."""
    sys.stdout.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    for descriptor in saved:
        os.dup2(log.fileno(), descriptor)
    try:
        yield
    finally:
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)
