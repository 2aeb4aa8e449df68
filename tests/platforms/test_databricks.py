"""The bundle, by Databricks' own models, and its tasks under a Spark Connect server, by catalog name."""

import re
import shlex
import subprocess
import sys
from importlib.metadata import entry_points

import pyspark
import pytest
import yaml
from databricks.bundles.jobs import Job

from platforms.servers import ROOT, SMALL, SPARK, as_options, environment, free_port, started
from running import assert_same_tables, tables_of
from sociolect.cli.main import main
from sociolect.core.errors import SociolectError
from sociolect.study.stages import choose_steps
from sociolect.warehouse.java import delta_jars
from sociolect.warehouse.session import DELTA_CONF
from sociolect.warehouse.store import Warehouse

BUNDLE = (ROOT / "deploy" / "databricks" / "databricks.yml").read_text()
JOB = Job.from_dict(yaml.safe_load(BUNDLE)["resources"]["jobs"]["monthly"])

# The commands that no task of the bundle is.
_BY_SCHEMA = [
    "sql 'SELECT sum(comments) AS all_comments FROM communities' --json",
    *(
        "status",
        "show breadclub --json",
        "word python",
        "bias officechat",
        "plan --period=2024-02",
        "report",
        "run --only=ingest",
    ),
    "forget nobody",
]

# One client calls the tasks in turn, each as Databricks does.
_CLIENT = """
import ast, sys
from importlib.metadata import distribution
from pyspark.sql import SparkSession

SparkSession.builder.getOrCreate().sql("CREATE SCHEMA forums").collect()
for package, name, parameters in ast.literal_eval(sys.argv[1]):
    sys.argv[1:] = parameters
    distribution(package).entry_points[name].load()()
print("every task returned")
"""


def test_the_job_runs_the_stages_in_order_one_run_at_a_time_with_gpus_for_senses_alone():
    names = [task.task_key for task in JOB.tasks]
    assert names == choose_steps()
    assert [[needed.task_key for needed in task.depends_on] for task in JOB.tasks[1:]] == [
        [n] for n in names[:-1]
    ]
    assert JOB.max_concurrent_runs == 1
    runtimes = {cluster.job_cluster_key: cluster.new_cluster.spark_version for cluster in JOB.job_clusters}
    assert [task.task_key for task in JOB.tasks if "gpu" in runtimes[task.job_cluster_key]] == ["senses"]
    assert set(re.findall(r"\$\{var\.(\w+)", BUNDLE)) == set(yaml.safe_load(BUNDLE)["variables"])


def test_the_entry_point_raises_on_failure(tmp_path, monkeypatch):
    (entry,) = entry_points(group="console_scripts", name=JOB.tasks[0].python_wheel_task.entry_point)
    monkeypatch.setattr(sys, "argv", ["task", "ingest", str(tmp_path / "nothing"), f"--warehouse={tmp_path}"])
    with pytest.raises(SociolectError, match="no file or folder matches"):
        entry.load()()


@pytest.mark.skipif(pyspark.__version__ < "4", reason="pip's Spark 3.5 has no Connect server")
@pytest.mark.parametrize(
    "steps", [["ingest", "corpus", "report"], pytest.param(choose_steps(), marks=pytest.mark.long)]
)
def test_the_tasks_give_the_tables_of_local_mode(site, local, tiny_bert, tmp_path, steps):
    files, port = tmp_path / "volume", free_port()
    with pytest.raises(SystemExit, match="0"):
        main(["fetch", f"--to={files}/encoders", f"--set=senses.model={tiny_bert}"])
    values = {
        "var.schema": "spark_catalog.forums",
        "var.files": files,
        "var.landing": site / "landing",
        "workspace.file_path": site,
    }
    job = yaml.safe_load(re.sub(r"\$\{([\w.]+)\}", lambda name: str(values.get(name[1], "unused")), BUNDLE))
    tasks = job["resources"]["jobs"]["monthly"]["tasks"]
    calls = [tuple(task["python_wheel_task"].values()) for task in tasks if task["task_key"] in steps]
    where = ["--schema=spark_catalog.forums", f"--warehouse={files}"]
    commands = _BY_SCHEMA if steps == choose_steps() else _BY_SCHEMA[:2]
    calls += [(*calls[0][:2], [*shlex.split(command), *where]) for command in commands]

    conf = DELTA_CONF | SMALL
    conf |= {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    server = [
        *(SPARK / "bin" / "spark-submit", "--master", "local[2]", *as_options(conf)),
        *("--jars", ",".join(map(str, delta_jars()))),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"),
    ]
    with started(server, tmp_path / "server", environment(), port):
        client = subprocess.run(
            [sys.executable, "-c", _CLIENT, repr(calls)],
            env=environment(SPARK_REMOTE=f"sc://127.0.0.1:{port}"),
            capture_output=True,
            text=True,
        )
    assert "every task returned" in client.stdout, client.stderr[-4000:]
    assert re.search(r"corpus +current", client.stdout)
    assert re.search(r'"all_comments": \d', client.stdout)
    tables = Warehouse(tmp_path / "server" / "spark-warehouse" / "forums.db")
    assert_same_tables(
        local(*steps), tables, [table for table in tables_of(steps) if table.name != "forgotten_authors"]
    )
    assert (files / "files" / "reports" / "main" / "2024-02" / "index.html").exists()
