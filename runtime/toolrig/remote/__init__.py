"""Remote workers.

- `controller` is the server that an agent talks to, and `worker` is the machine that runs its calls.
- `transfer` is what each machine does to copy files to another.
- `link` is the connection between a controller and a worker.
- `bootstrap` is the script that installs a worker, and `routing` is the stage that sends a call to one.
"""
