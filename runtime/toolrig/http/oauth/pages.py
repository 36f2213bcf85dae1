"""The pages that the owner sees. They run no script, load nothing, and cannot be framed."""

import secrets

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from toolrig.base.product import product
from toolrig.http.auth.rate_limit import TooManyAttempts

_TEMPLATES = Environment(
    loader=PackageLoader("toolrig.http.oauth"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def page(template: str, status: int, **values: object) -> Response:
    nonce = secrets.token_urlsafe(16)
    headers = {
        # No form-action: browsers apply it to the redirects that follow, which are the client's to choose.
        "Content-Security-Policy": (
            f"default-src 'none'; style-src 'nonce-{nonce}'; base-uri 'none'; frame-ancestors 'none'"
        ),
        "X-Frame-Options": "DENY",
        "X-Content-Type-Options": "nosniff",
        # Under no-referrer, our own form would be sent with `Origin: null`.
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
    }
    values |= {"nonce": nonce, "product": product().name}
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status, headers)


def problem_page(status: int, problem: str) -> Response:
    return page("problem.html", status, problem=problem)


def with_retry_after(response: Response, error: TooManyAttempts) -> Response:
    response.headers["Retry-After"] = str(error.retry_after_s)
    return response
