"""HTML files that need nothing else."""

import base64

from jinja2 import Environment, PackageLoader, Template


def template(package: str, name: str) -> Template:
    """A package's template, in which every value is escaped."""
    loader = PackageLoader(package, ".")
    return Environment(loader=loader, autoescape=True).get_template(name)


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode('ascii')}"
