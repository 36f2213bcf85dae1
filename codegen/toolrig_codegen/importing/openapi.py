"""A group from an OpenAPI 3 document: one tool for each operation, with a handler that calls the API."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from toolrig.base.errors import ToolrigError, did_you_mean
from toolrig.base.model import JsonObject
from toolrig.engines.rest import ERRORS
from toolrig_codegen.importing.converting import Converter
from toolrig_codegen.importing.draft import Draft
from toolrig_codegen.importing.operations import Operation, Unsupported, answer_shape, request_of
from toolrig_codegen.importing.saving import save
from toolrig_codegen.python_names import function_name

_METHODS = ("get", "head", "post", "put", "patch", "delete", "options")
_BUILT_IN_ERRORS = ("not_found", "timeout", "unavailable")
_LONGEST_DESCRIPTION = 300


def title_of(document: Any, source: str) -> str:
    """Refuses what is not an OpenAPI 3 document."""
    if isinstance(document, dict) and "swagger" in document:
        raise ToolrigError(f"{source} is Swagger 2.0. Convert it to OpenAPI 3 first, as swagger2openapi does.")
    match document:
        case {"openapi": _, "paths": dict(), "info": {"title": str(title)}} if title.strip():
            return title.strip()
        case {"openapi": _, "paths": dict()}:
            return "API"
    raise ToolrigError(f"{source} is not an OpenAPI 3 document with operations: it needs `openapi` and `paths`.")


def import_operations(
    draft: Draft, document: JsonObject, title: str, tags: Collection[str], names: Collection[str]
) -> None:
    """With `tags` or `names`, only the operations that have one of them."""
    converter = Converter(draft, document, without_read_only=True)
    requests = {}
    where = "the document"
    try:
        operations = _chosen(list(_operations(converter, document)), tags, names)
        secret = _secret(converter, document, operations)
        for operation in operations:
            where = converter.where = operation.id
            try:
                parameters, request = request_of(converter, operation, secret.get("secret_name"))
            except Unsupported as error:
                draft.lose(operation.id, f"not imported, as {error}")
                continue
            name, spec = draft.add_tool(function_name(operation.id)[:56].rstrip("_"))
            spec |= _described(draft, operation)
            spec |= {"input": parameters, "output": answer_shape(converter, operation)}
            spec["errors"] = [*ERRORS, *_BUILT_IN_ERRORS]
            requests[name] = request
        settings = _settings(draft, document)
    except (TypeError, AttributeError, KeyError, RecursionError) as error:
        raise ToolrigError(f"{where} is malformed, so nothing was written: {error!r}") from error
    if not requests:
        raise ToolrigError("\n".join(["no operation can be imported.", *draft.losses]))
    head = {
        "title": title,
        "description": f"Calls to {title}.",
        "settings": settings,
        "errors": {code: meaning for code, meaning in ERRORS.items() if code not in draft.pack.errors},
    }
    save(draft, head, "imported/openapi.py", {"requests": requests, "secret": secret})


def _operations(converter: Converter, document: JsonObject) -> Iterator[Operation]:
    for path, item in document["paths"].items():
        converter.where = path
        item = converter.references.flat(item) if path.startswith("/") else {}
        for method in (key for key in item if key in _METHODS):
            own = item[method]
            name = own.get("operationId") or f"{method} {path}"
            parameters = [*(item.get("parameters") or ()), *(own.get("parameters") or ())]
            yield Operation(str(name), method.upper(), path, {"servers": item.get("servers"), **own}, parameters)


def _chosen(operations: list[Operation], tags: Collection[str], names: Collection[str]) -> list[Operation]:
    known_tags = sorted({tag for operation in operations for tag in operation.tags})
    for tag in set(tags) - set(known_tags):
        listing = ", ".join(known_tags) or "none"
        raise ToolrigError(f"No operation has the tag `{tag}`.{did_you_mean(tag, known_tags)} Tags: {listing}.")
    known_names = [operation.id for operation in operations]
    for name in set(names) - set(known_names):
        raise ToolrigError(f"No operation has the id `{name}`.{did_you_mean(name, known_names)}")
    if not tags and not names:
        return operations
    return [operation for operation in operations if operation.id in names or set(operation.tags) & set(tags)]


def _described(draft: Draft, operation: Operation) -> JsonObject:
    summary, details = (str(operation.spec.get(key) or "").strip() for key in ("summary", "description"))
    spec: JsonObject = {"description": summary or f"{operation.method} {operation.path}"}
    if details and details != summary:
        joined = f"{summary.rstrip('.')}. {details}" if summary else details
        spec |= {"description": joined} if len(joined) <= _LONGEST_DESCRIPTION else {"details": details}
    if operation.spec.get("deprecated"):
        spec["deprecated"] = True
    reads = operation.method in ("GET", "HEAD", "OPTIONS")
    spec["effect"] = "read" if reads else "write"
    if operation.method == "DELETE":
        spec["gated"] = True
    spec["scopes"] = [draft.scope(reads=reads)]
    spec["annotations"] = {"openWorldHint": True}
    for key in ("servers", "callbacks"):
        if operation.spec.get(key):
            draft.lose(operation.id, f"its own `{key}` are left out")
    return spec


def _settings(draft: Draft, document: JsonObject) -> JsonObject:
    server = (document.get("servers") or [{}])[0]
    url = server.get("url", "")
    for name, variable in (server.get("variables") or {}).items():
        url = url.replace(f"{{{name}}}", str(variable["default"]))
    base_url: JsonObject = {"type": "string", "description": "Where the API is."}
    if re.fullmatch(r"https?://[^{}]+", url):
        base_url["default"] = url
    else:
        draft.lose("servers", f"there is no whole URL, so `{draft.group}_base_url` must be set")
    token = {"type": "string", "sensitive": True, "description": "The secret that the API asks for."}
    return {f"{draft.group}_base_url": base_url, f"{draft.group}_token": token}


def _secret(converter: Converter, document: JsonObject, operations: list[Operation]) -> dict[str, str]:
    """How the secret is sent, as arguments of `Api`: by the scheme that most operations take."""
    converter.where = "security"
    schemes = (document.get("components") or {}).get("securitySchemes") or {}
    choices = [operation.spec.get("security", document.get("security")) or [] for operation in operations]
    used = Counter(name for alternatives in choices for alternative in alternatives for name in alternative)
    chosen = next((name for name in [*dict(used.most_common()), *schemes] if name in schemes), None)
    for operation, alternatives in zip(operations, choices, strict=True):
        if alternatives and not any(set(alternative) <= {chosen} for alternative in alternatives):
            converter.lose(f"{operation.id} needs {' and '.join(alternatives[0])}, but only {chosen} is sent")
    scheme = converter.references.flat(schemes.get(chosen))
    if scheme.get("type") == "apiKey":
        return {"scheme": scheme["in"], "secret_name": scheme["name"]}
    kind = str(scheme.get("scheme", scheme.get("type", "bearer"))).lower()
    if kind == "basic":
        return {"scheme": "basic"}
    if kind != "bearer":
        converter.lose(f"{chosen} is {kind}; a token that you get yourself is sent as a bearer token")
    return {}
