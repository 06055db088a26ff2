"""Apache Kafka's own jars, fetched once from Maven Central.

`jars.txt` pins the runtime dependencies of `org.apache.kafka:kafka_2.13`, with SLF4J's simple
logger in place of Log4j's binding. `mvn dependency:list` gives them for another release.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import pooch
from platformdirs import user_cache_path

from rumourwatch.inference.errors import BrokerError
from rumourwatch.stream.telemetry.terminal import counting, err

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"


def fetch_jars(repository: str = MAVEN_CENTRAL, cache: Path | None = None) -> list[Path]:
    """Give the class path, downloading each jar that is missing or fails its SHA-256."""
    folder = cache or user_cache_path("rumourwatch") / "jars"
    pinned = [
        line.split() for line in Path(__file__).with_name("jars.txt").read_text().splitlines()
    ]
    if not folder.exists():
        err.print(f"Fetching Apache Kafka (40 MB) into {folder}", soft_wrap=True)
    pooch.get_logger().setLevel(logging.WARNING)

    def fetch(checksum: str, path: str) -> Path:
        name = PurePosixPath(path).name
        try:
            jar = Path(pooch.retrieve(f"{repository}/{path}", f"sha256:{checksum}", name, folder))
        except (OSError, ValueError) as error:
            raise BrokerError(f"cannot fetch {name} from {repository}: {error!s:.200}") from None
        advance(1)
        return jar

    with counting("Fetching Apache Kafka", len(pinned)) as advance, ThreadPoolExecutor(4) as pool:
        return list(pool.map(fetch, *zip(*pinned, strict=True)))
