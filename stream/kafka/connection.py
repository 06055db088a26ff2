"""How every Kafka client reaches the cluster: its addresses, TLS and SASL."""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import starmap
from typing import Any

import aiokafka.conn
import aiokafka.errors
from kafka import KafkaAdminClient
from kafka.errors import (
    AuthorizationError,
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    NodeNotReadyError,
    RequestTimedOutError,
)

from rumourwatch.inference.errors import BrokerError, SettingsError
from rumourwatch.stream.config.kafka import ConnectionSettings

CONNECT_TIMEOUT_MS = 6000
_OUTAGES = KafkaConnectionError, KafkaTimeoutError, NodeNotReadyError, RequestTimedOutError

# A failed connection is reported once, by us, and not at each attempt by the libraries.
logging.getLogger("kafka").propagate = False
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


def client_options(settings: ConnectionSettings) -> dict[str, Any]:
    """Give the options that kafka-python and aiokafka share. They hold the password."""
    if settings.broker is None:
        raise BrokerError("no broker is set; give --broker HOST:PORT")
    options: dict[str, Any] = {
        "bootstrap_servers": settings.broker.split(","),
        "client_id": "rumourwatch",
        "security_protocol": settings.security_protocol,
        "ssl_context": _tls(settings) if settings.security_protocol.endswith("SSL") else None,
    }
    if settings.sasl_password is not None:
        options |= {
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.sasl_username,
            "sasl_plain_password": settings.sasl_password.get_secret_value(),
        }
    return options


def _tls(settings: ConnectionSettings) -> ssl.SSLContext:
    """Make a TLS context that always verifies the broker's certificate and host name."""
    try:
        context = ssl.create_default_context(cafile=settings.ssl_ca_file)
    except OSError as error:
        raise SettingsError(f"ssl_ca_file {settings.ssl_ca_file}: {error.strerror}") from None
    if settings.ssl_cert_file:
        # An empty password keeps OpenSSL from prompting for one.
        password = settings.ssl_key_password.get_secret_value() if settings.ssl_key_password else ""
        try:
            context.load_cert_chain(settings.ssl_cert_file, settings.ssl_key_file, password)
        except OSError as error:
            raise SettingsError(
                f"ssl_cert_file {settings.ssl_cert_file} or its key: {error.strerror}; both must "
                "be PEM, and ssl_key_password must open the key"
            ) from None
    return context


@contextmanager
def admin_client(settings: ConnectionSettings) -> Iterator[Any]:
    """Connect an admin client within seconds, and raise its errors as `BrokerError`."""
    try:
        admin = KafkaAdminClient(
            **client_options(settings), bootstrap_timeout_ms=CONNECT_TIMEOUT_MS
        )
    except (KafkaError, OSError):
        with ThreadPoolExecutor(1) as pool:  # This thread may have an event loop already.
            raise BrokerError(pool.submit(asyncio.run, _diagnose(settings)).result()) from None
    with closing(admin):
        try:
            yield admin
        except KafkaError as error:
            raise BrokerError(f"{describe(error)}, at {settings.broker}") from None


def describe(error: KafkaError) -> str:
    """Describe one of kafka-python's errors for the operator."""
    if isinstance(error, AuthorizationError):
        return "Kafka refuses access; `rumourwatch topics` prints the ACLs that are needed"
    if isinstance(error, _OUTAGES):
        return "Kafka does not answer"
    return f"Kafka fails with {type(error).__name__}"


async def _diagnose(settings: ConnectionSettings) -> str:
    """Find why connecting failed. kafka-python raises only a timeout; aiokafka raises the cause."""
    broker, options = settings.broker, client_options(settings)

    async def connect(host: str, port: int, _family: int) -> None:
        async with asyncio.timeout(CONNECT_TIMEOUT_MS / 2000):
            (await aiokafka.conn.create_conn(host, port, **options)).close()

    hosts = aiokafka.conn.collect_hosts(options.pop("bootstrap_servers"))
    for error in await asyncio.gather(*starmap(connect, hosts), return_exceptions=True):
        cause = error and (error.__cause__ or error)
        if isinstance(cause, ssl.SSLError) and "CERTIFICATE" in (cause.reason or ""):
            return f"a certificate was refused at {broker}: {cause}"
        # A broker may hang up on a wrong login before the client has read why.
        if settings.sasl_username and isinstance(error, aiokafka.errors.KafkaError):
            return f"{broker} refused the login; check security_protocol and the sasl_ settings"
    return (
        f"no Kafka broker answers at {broker} in {settings.security_protocol}; "
        "check the address and security_protocol, or start one with `rumourwatch broker`"
    )
