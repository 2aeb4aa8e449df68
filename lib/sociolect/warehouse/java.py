"""What local Spark needs beside pip's packages: Java, and jars from Maven Central."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path, user_log_path

from sociolect.core.disks import trouble_in
from sociolect.core.errors import SociolectError, explained


def open_spark_log() -> IO[bytes]:
    """Where the home folder cannot take it, a temporary file: no run is lost for want of a log."""
    try:
        return (user_log_path("sociolect", ensure_exists=True) / "spark.log").open("w+b", buffering=0)
    except OSError:
        return tempfile.TemporaryFile(buffering=0)


def failure(what: str, printed: str, log: IO[bytes], folder_setting: str) -> SociolectError:
    """The error for a JVM that ended having `printed` this, which `log` holds too."""
    if isinstance(log.name, str):
        more = f"See {log.name}."
    else:
        more = "For Spark's log, set XDG_STATE_HOME to a folder that you can write to."
    return SociolectError(trouble_in(printed, folder_setting) or f"{what} {more}")


def check_java() -> None:
    """Say in one line how to get Java, where Spark would print a page of traceback."""
    supported = (17,) if version("pyspark").startswith("3.") else (17, 21, 25)
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    printed = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    found = re.search(r'version "(?:1\.)?(\d+)', printed)
    if not found or int(found[1]) not in supported:
        raise SociolectError(
            f"Spark needs Java {' or '.join(map(str, supported))} and found {found[1] if found else 'none'}: "
            "run `sudo apt install openjdk-17-jre-headless` or `brew install openjdk@17`, "
            "and point JAVA_HOME at it."
        )


def delta_jars() -> list[Path]:
    """Those that go with the installed pyspark."""
    try:
        spark, delta = version("pyspark"), version("delta-spark")
    except PackageNotFoundError:
        raise SociolectError('Delta is not installed. In the checkout, run: pip install ".[local]"') from None
    artifact = "delta-spark_2.12" if spark < "4" else f"delta-spark_{spark.rsplit('.', 1)[0]}_2.13"
    jars = _resolved("io.delta", artifact, delta)
    return [jar for jar in jars if jar.name.startswith(("io.delta", "io.unitycatalog"))]


def s3_jars() -> list[Path]:
    """The s3a connector for Spark's own Hadoop. With the AWS SDK it is up to 700 MB."""
    (hadoop,) = _spark_home().glob("jars/hadoop-client-api-*.jar")
    return _resolved("org.apache.hadoop", "hadoop-aws", hadoop.stem.removeprefix("hadoop-client-api-"))


def _resolved(group: str, artifact: str, release: str) -> list[Path]:
    """Kept in the user's cache: Spark would resolve them again at every start."""
    folder = user_cache_path("sociolect") / f"{artifact}-{release}"
    with explained("XDG_CACHE_HOME"):
        if not folder.exists():
            _fetch(f"{group}:{artifact}:{release}", folder)
    return sorted(folder.iterdir())


def _fetch(package: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as ivy:
        (script := Path(ivy, "nothing.py")).touch()
        submit = _spark_home() / "bin" / "spark-submit"
        result = subprocess.run(
            [submit, "--packages", package, "--conf", f"spark.jars.ivy={ivy}", script],
            env=os.environ | {"PYSPARK_PYTHON": sys.executable},
            capture_output=True,
            text=True,
        )
        if result.returncode:
            printed = result.stdout + result.stderr
            with open_spark_log() as log:
                log.write(printed.encode())
            raise failure(f"Could not fetch {package} from Maven Central.", printed, log, "XDG_CACHE_HOME")
        Path(ivy, "jars").rename(folder)


def _spark_home() -> Path:
    import pyspark

    return Path(pyspark.__file__).parent
