import os
import sys
import threading
import time

import xa11y

from toolrig import Model, ToolError
from toolrig_handlers.desktop.driver.desktop import Desktop
from toolrig_handlers.desktop.messages import Request, Response


def main() -> None:
    threading.Thread(target=_end_with_server, args=(os.getppid(),), daemon=True).start()
    desktop = Desktop(patience_s=float(sys.argv[1]))
    print(flush=True)
    for line in sys.stdin.buffer:
        response: Response[Model]
        try:
            response = Response(answer=desktop.serve(Request.model_validate_json(line).body))
        except ToolError as error:
            response = Response(code=error.code, message=error.message)
        except xa11y.PermissionDeniedError as error:
            response = Response(code="permission_denied", message=str(error))
        except xa11y.XA11yError as error:
            response = Response(code="gui_failed", message=str(error)[:500])
        sys.stdout.buffer.write(response.model_dump_json(serialize_as_any=True).encode() + b"\n")
        sys.stdout.buffer.flush()


def _end_with_server(server: int) -> None:
    """While a frozen program holds up the main thread, that would not notice the end of its input."""
    while os.getppid() == server:
        time.sleep(1)
    os._exit(1)


main()
