"""A running `autograder serve`."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from support.commands import make_command


@dataclass
class Server:
    process: subprocess.Popen
    sign_in_url: str

    @property
    def origin(self):
        return self.sign_in_url.partition("/sign-in")[0]


@contextmanager
def start_server(*directories):
    command = make_command("serve", *directories, "--port", 0)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, process.stdout.readline().strip())
        finally:
            process.terminate()
