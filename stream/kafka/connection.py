"""How every Kafka client reaches the cluster: its addresses, TLS and SASL."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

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
    """Check the broker's certificate and its name, always."""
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


class _Witness(logging.Handler):
    """kafka-python logs why it could not connect, and then raises only a timeout."""

    def __init__(self) -> None:
        super().__init__()
        self.causes: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        self.causes.update(str(arg) for arg in record.args or () if isinstance(arg, BaseException))


@contextmanager
def admin_client(settings: ConnectionSettings) -> Iterator[Any]:
    """Connect an admin client within seconds, and turn its errors into ours."""
    options, witness, log = client_options(settings), _Witness(), logging.getLogger("kafka")
    log.handlers, log.propagate = [witness], False
    try:
        admin = KafkaAdminClient(**options, bootstrap_timeout_ms=CONNECT_TIMEOUT_MS)
    except (KafkaError, OSError) as error:
        raise BrokerError(_why_not(settings, [*witness.causes, str(error)])) from None
    with closing(admin):
        try:
            yield admin
        except KafkaError as error:
            raise BrokerError(f"{describe(error)}, at {settings.broker}") from None


def describe(error: KafkaError) -> str:
    """Say what one of kafka-python's errors means, and call it an outage only if it is one."""
    if isinstance(error, AuthorizationError):
        return "Kafka refuses access; `rumourwatch topics` prints the ACLs that are needed"
    if isinstance(error, _OUTAGES):
        return "Kafka does not answer"
    return f"Kafka fails with {type(error).__name__}"


def _why_not(settings: ConnectionSettings, causes: list[str]) -> str:
    broker = settings.broker
    for cause in causes:
        if "certificate" in cause.lower():
            return f"a certificate was refused at {broker}: {cause}"
    # A broker hangs up on a wrong login, at times before the client has read why.
    if settings.sasl_username and any("Sasl" in c or "disconnected" in c for c in causes):
        return f"{broker} refused the login; check security_protocol and the sasl_ settings"
    return (
        f"no Kafka broker answers at {broker} in {settings.security_protocol}; "
        "check the address and security_protocol, or start one with `rumourwatch broker`"
    )
