"""The station file's [web] table."""

from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from edge.cameras.settings import Location
from edge.settings import Settings

HostName = Annotated[str, Field(pattern=r"^[A-Za-z0-9.-]+$", max_length=253)]


class WebSettings(Settings):
    listen: str = "127.0.0.1:8080"
    hosts: tuple[HostName, ...] = ()
    certificate: Location | None = None

    @field_validator("listen")
    @classmethod
    def _check_listen(cls, listen: str) -> str:
        try:
            _split(listen)
        except ValueError:
            raise ValueError('it should be an IP address and a port: "127.0.0.1:8080"') from None
        return listen

    @model_validator(mode="after")
    def _check_certificate(self) -> Self:
        if self.certificate and not self.certificate.is_absolute():
            raise ValueError("certificate should be a full path")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return _split(self.listen)

    @property
    def is_local(self) -> bool:
        """A name for a loopback address means that a proxy brings others to it."""
        return ip_address(self.address[0]).is_loopback and not self.hosts


def _split(listen: str) -> tuple[str, int]:
    parts = urlsplit(f"//{listen}")
    if parts.port is None or parts.netloc != listen or parts.username is not None:
        raise ValueError(listen)
    host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname
    return str(ip_address(host or "")), parts.port
