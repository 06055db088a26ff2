"""One Apprise address, and what can be known of a message that was sent to it."""

import logging
import threading
import time
from typing import Any, Literal

from apprise import Apprise, AppriseAsset
from apprise.plugins.custom_form import NotifyForm
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.custom_xml import NotifyXML
from apprise.plugins.email import NotifyEmail

from rumourwatch.inference.errors import SettingsError

_ANSWER_SECONDS = 60
"""Apprise would wait for 4, and take a slower success for a failure."""

Delivery = Literal["sent", "failed", "unconfirmed"]
"""Unconfirmed: no answer came in time, or only some recipients took it."""


class Destination:
    """One address to notify. Use it from one thread only."""

    def __init__(self, number: int, address: str) -> None:
        logging.getLogger("apprise").disabled = True  # It may quote an address.
        # Apprise's own threads and time limit are off, since Ctrl-C would wait for those threads.
        self._apprise = Apprise(asset=AppriseAsset(async_mode=False, service_timeout=0))
        if not self._apprise.add(address):
            raise SettingsError(
                f"notify: address {number} is not one that Apprise knows; see docs/desk.md"
            )
        self.name = f"address {number} ({self._apprise[0].service_name})"
        self._has_reached_somebody = False
        for service in self._apprise:
            self._prepare(service)
        self._patience: float = max(service.socket_read_timeout for service in self._apprise)

    def send(self, title: str, body: str, key: str) -> Delivery:
        """Send a message. Webhooks and email carry the key, by which to recognise a repeat."""
        for service in self._apprise:
            if isinstance(service, NotifyJSON | NotifyForm | NotifyXML | NotifyEmail):
                service.headers["Idempotency-Key"] = key
        self._has_reached_somebody, is_sent = False, threading.Event()

        def notify() -> None:
            if self._apprise.notify(body, title, body_format="text"):
                is_sent.set()

        # A socket's time-out would never end an answer that comes a byte at a time.
        began, sending = time.monotonic(), threading.Thread(target=notify, daemon=True)
        sending.start()
        sending.join(self._patience)
        if is_sent.is_set():
            return "sent"
        is_late = time.monotonic() - began >= self._patience
        return "unconfirmed" if is_late or self._has_reached_somebody else "failed"

    def _prepare(self, service: Any) -> None:
        if "socket_read_timeout" not in vars(service):  # The address has no `rto` of its own.
            service.socket_read_timeout = _ANSWER_SECONDS
        if isinstance(service, NotifyEmail) and "socket_connect_timeout" not in vars(service):
            service.socket_connect_timeout = service.socket_read_timeout  # SMTP's only time-out.
        mark_delivered = service.mark_delivered

        def note_recipient(*arguments: Any, **options: Any) -> None:
            self._has_reached_somebody = True
            mark_delivered(*arguments, **options)

        service.mark_delivered = note_recipient  # A service calls it as each recipient accepts.
