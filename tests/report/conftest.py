import pytest

from report import made_up
from sociolect.read.report import write_report


@pytest.fixture(scope="session")
def made_up_results(tmp_path_factory):
    return made_up.make(tmp_path_factory.mktemp("warehouse"))


@pytest.fixture(scope="session")
def report(made_up_results, tmp_path_factory):
    return write_report(made_up_results, tmp_path_factory.mktemp("report"))
