"""EMR's requests, by botocore's models, and their steps on a standalone cluster that shares only S3."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from botocore.session import Session
from botocore.validate import validate_parameters

from platforms.servers import (
    ROOT,
    SETTINGS,
    SMALL,
    SPARK,
    as_options,
    environment,
    free_port,
    kill,
    started,
    wait_until,
)
from running import assert_same_tables
from sociolect.study.stages import choose_steps
from sociolect.warehouse.session import SMALL_JOB_JVM_OPTIONS, s3_conf
from sociolect.warehouse.store import Warehouse

LAUNCH = runpy.run_path(ROOT / "deploy" / "emr" / "launch.py")
URL = "s3a://bucket/study"
OPTIONS = LAUNCH["parse"](
    [URL, "--subnet=subnet-1", "--scheduler-role=arn:aws:iam::123456789012:role/monthly"]
)
STEPS = LAUNCH["cluster"](OPTIONS)["Steps"]
PROGRAMS = Path(sys.executable).parent

# With no card here, PyTorch is told that there are eight.
_GPU_PROBE = """
import pyarrow as pa
from pyspark.sql import SparkSession

def probe(batches):
    list(batches)
    from unittest.mock import patch
    import sociolect.stages.senses.worker as worker
    with patch("torch.cuda.device_count", lambda: 8):
        given = worker.TaskContext.get().resources()["gpu"].addresses[0]
        yield pa.record_batch({"seen": [f"{given} {worker.task_device()} {worker.__file__}"]})

tasks = SparkSession.builder.getOrCreate().range(6, numPartitions=6)
for row in tasks.mapInArrow(probe, "seen string").collect():
    print("seen", row.seen)
"""


def test_the_requests_are_valid_and_their_steps_cover_the_stages():
    schedule = LAUNCH["schedule"](OPTIONS)
    for service, operation, request in (
        ("scheduler", "CreateSchedule", schedule),
        ("emr", "RunJobFlow", json.loads(schedule["Target"]["Input"])),
    ):
        validate_parameters(
            request, Session().get_service_model(service).operation_model(operation).input_shape
        )
    assert ",".join(step["Name"] for step in STEPS).split(",") == choose_steps()


@pytest.mark.parametrize(("active", "printed"), [(1, "the key: job.py two words\n"), (2, "")])
def test_a_step_gets_the_key_and_refuses_to_run_beside_another_cluster(tmp_path, active, printed):
    script(tmp_path / "aws", f'[ "$1" = emr ] && echo {active} || echo the key')
    script(tmp_path / "spark-submit", 'echo "$SOCIOLECT_KEY: $1 $2"')
    step = subprocess.run(
        ["bash", ROOT / "deploy" / "emr" / "submit.sh", "name", "secret", "job.py", "two words"],
        env=environment(PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}"),
        capture_output=True,
        text=True,
    )
    assert (step.stdout, step.returncode) == (printed, active - 1)


def script(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def s3(site, tmp_path, monkeypatch):
    import s3fs

    port = free_port()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with started(
        [PROGRAMS / "moto_server", "-H", "127.0.0.1", "-p", port], tmp_path / "s3", os.environ, port
    ):
        store = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
        store.mkdir("bucket")
        store.put(str(site / "landing"), "bucket/study/landing", recursive=True)
        yield store


@pytest.mark.long
def test_local_spark_keeps_a_warehouse_on_s3(s3):
    def sociolect(*arguments):
        command = [sys.executable, "-m", "sociolect", *arguments, f"--warehouse={URL}/warehouse"]
        ended = subprocess.run(command, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr[-4000:]
        return ended.stdout

    sociolect(
        "run", f"{URL}/landing/*.zst", "--only=corpus,words", "--period=2024-02", f"--config={SETTINGS}"
    )
    word = json.loads(sociolect("word", "crumbfall", "--json"))
    assert {use["community"] for use in word["concordance"]} == {"breadclub"}


@pytest.mark.long
def test_the_steps_give_the_tables_of_local_mode_though_a_worker_dies(s3, site, local, tiny_bert, tmp_path):
    home, port = tmp_path / "home", free_port()
    master = f"spark://127.0.0.1:{port}"
    install = ["pip", "install", "--python", sys.executable, "--no-deps", "--target", home / "site-packages"]
    subprocess.run([PROGRAMS / "uv", "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run([PROGRAMS / "uv", *install, *tmp_path.glob("*.whl")], check=True)
    shutil.copytree(ROOT / "jobs", home / "jobs")
    shutil.copytree(site / "conf", home / "conf")
    fetch = ["fetch", f"--to={URL}/encoders", f"--set=senses.model={tiny_bert}"]
    subprocess.run([sys.executable, "-m", "sociolect", *fetch], check=True)

    def node(name):
        """Its own cache, and no model hub."""
        path = os.pathsep.join([str(home / "site-packages"), *filter(None, [os.environ.get("PYTHONPATH")])])
        cache = (
            {}
            if name == "driver"
            else {"XDG_CACHE_HOME": tmp_path / name, "SPARK_LOCAL_DIRS": tmp_path / name}
        )
        quick = {"JAVA_TOOL_OPTIONS": f"{SMALL_JOB_JVM_OPTIONS} -XX:+UseSerialGC"}
        return tmp_path / name, environment(PYTHONPATH=path, HF_HUB_OFFLINE=1, **cache, **quick)

    def daemon(role, *arguments):
        name = f"org.apache.spark.deploy.{role.lower()}.{role}"
        return [SPARK / "bin" / "spark-class", name, "--host", "127.0.0.1", "--webui-port", 0, *arguments]

    discovery = script(tmp_path / "discover", """echo '{"name": "gpu", "addresses": ["'$CARD'"]}'""")
    gpus = tmp_path / "gpus.conf"
    gpus.write_text(
        f"spark.worker.resource.gpu.amount 1\nspark.worker.resource.gpu.discoveryScript {discovery}\n"
    )
    conf = (
        SMALL | s3_conf() | {"spark.default.parallelism": 2, "spark.scheduler.minRegisteredResourcesRatio": 1}
    )
    conf |= {"spark.executor.extraClassPath": conf["spark.driver.extraClassPath"], "spark.cores.max": 8}
    submit = [SPARK / "bin" / "spark-submit", "--master", master, *as_options(conf)]
    log = tmp_path / "driver" / "log"

    with ExitStack() as cluster:
        cluster.enter_context(started(daemon("Master", "--port", port), *node("master"), port))
        workers = []
        for card in "35":
            folder, env = node(f"worker{card}")
            command = daemon("Worker", "--cores", 4, "--work-dir", folder, "--properties-file", gpus, master)
            workers.append(cluster.enter_context(started(command, folder, env | {"CARD": card})))

        (home / "probe.py").write_text(_GPU_PROBE)
        with started(
            [*submit, *as_options(LAUNCH["GPU_CONF"]), home / "probe.py"], *node("driver")
        ) as driver:
            assert driver.wait() == 0, log.read_text()[-4000:]
        installed = home / "site-packages" / "sociolect" / "stages" / "senses" / "worker.py"
        seen = {line for line in log.read_text().splitlines() if line.startswith("seen ")}
        assert seen == {f"seen {card} cuda:{card} {installed}" for card in "35"}

        for step in STEPS:
            arguments = [
                word.replace(LAUNCH["HOME"], str(home)) for word in step["HadoopJarStep"]["Args"][4:]
            ]
            with started([*submit, "--conf", "spark.task.cpus=4", *arguments], *node("driver")) as driver:
                if step["Name"] == "senses":  # the executor that fetches the encoder is in a task
                    wait_until(lambda: list(tmp_path.glob("worker*/sociolect/encoder-*")), driver)
                    kill(workers[0] if list(tmp_path.glob("worker3/sociolect/encoder-*")) else workers[1])
                assert driver.wait() == 0, log.read_text()[-6000:]
            if step["Name"] == "senses":
                assert re.search(r"(?s)Lost executor.*Starting task \d+\.1 ", log.read_text())  # a second try
                assert "PyTorch finds none" in log.read_text()

    keys = [key for key in s3.find("bucket/study/warehouse") if not key.endswith("/")]
    s3.get(keys, [key.replace("bucket/study/warehouse", str(tmp_path / "copy")) for key in keys])
    assert_same_tables(local(), Warehouse(tmp_path / "copy"))
    assert (tmp_path / "copy" / "files" / "reports" / "main" / "2024-02" / "index.html").exists()
    assert (tmp_path / "copy" / "files" / "models" / "main" / "2024-02" / "bias" / "officechat.kv").exists()
