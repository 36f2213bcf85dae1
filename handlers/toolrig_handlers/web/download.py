"""One bounded HTTP exchange, with its failures as tool errors."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx2

from toolrig import ToolError, __version__
from toolrig.engines.public_web import NotPublic

MOST_BYTES = 2 * 1024 * 1024
# A part of a PDF cannot be read.
_MOST_PDF_BYTES = 32 * 1024 * 1024
_PDF_SIGNATURE = b"%PDF-"
_COMPRESSIONS = ("br", "zstd", "compress")
HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; toolrig/{__version__})"}


@dataclass(frozen=True, slots=True)
class Download:
    response: httpx2.Response
    body: bytes
    # The body went on past its cap.
    cut: bool

    @property
    def media_type(self) -> str:
        return self.response.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_pdf(self) -> bool:
        return self.body.startswith(_PDF_SIGNATURE)


async def read_capped(response: httpx2.Response) -> Download:
    """The cap counts decoded bytes, so that a small compressed body cannot fill the memory."""
    body = bytearray()
    cap = MOST_BYTES
    try:
        _check_encoding(response)
        async for chunk in response.aiter_bytes():
            body += chunk
            if body.startswith(_PDF_SIGNATURE):
                cap = _MOST_PDF_BYTES
            if len(body) > cap:
                break
    finally:
        await response.aclose()
    return Download(response, bytes(body[:cap]), len(body) > cap)


def _check_encoding(response: httpx2.Response) -> None:
    """The library hands on a body in a compression that it does not know as if it were plain."""
    offered = response.request.headers.get_list("accept-encoding", split_commas=True)
    for encoding in response.headers.get_list("content-encoding", split_commas=True):
        if encoding.lower() in _COMPRESSIONS and encoding.lower() not in offered:
            raise httpx2.DecodingError(f"The body is compressed with {encoding}, which was not asked for.")


@asynccontextmanager
async def reaching(what: str, timeout_s: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(timeout_s):
            yield
    except TimeoutError as error:
        raise ToolError("timeout", f"{what} did not finish within {timeout_s:g} s.") from error
    except NotPublic as error:
        raise ToolError("not_public", f"{error} The owner can allow a host with TOOLRIG_WEB_ALLOW_HOSTS.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise ToolError("request_failed", f"{what} failed: {error or type(error).__name__}") from error
