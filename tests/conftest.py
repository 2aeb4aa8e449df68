import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from running import fresh
from sociolect.warehouse.session import SMALL_JOB_JVM_OPTIONS, get_session
from sociolect.warehouse.store import Warehouse

os.environ["SOCIOLECT_KEY"] = "a key for the tests"
os.environ.setdefault("SPARK_SUBMIT_OPTS", SMALL_JOB_JVM_OPTIONS)
os.environ.pop("SOCIOLECT_WAREHOUSE", None)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="add the long checks of platforms and failures")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture(scope="session")
def spark():
    session = get_session()
    session.conf.set("spark.sql.shuffle.partitions", "1")
    session.conf.unset("spark.sql.adaptive.coalescePartitions.initialPartitionNum")
    return session


@pytest.fixture
def warehouse(spark, tmp_path):
    return Warehouse(tmp_path / "warehouse")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The whole pipeline, run once on the synthetic corpus."""
    warehouse = Warehouse(tmp_path_factory.mktemp("demo"))
    fresh("demo", "--warehouse", warehouse.location)
    return warehouse


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    from senses.tiny_encoders import save_tiny

    return save_tiny(tmp_path_factory.mktemp("encoders") / "bert-base-uncased", "bert")


@pytest.fixture(scope="session")
def shared_data():
    """Real data, which is not ours to ship."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.exists():
        pytest.skip("needs the real data in ../shared/data")
    return folder
