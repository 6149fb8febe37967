"""Runs segtool, on the driver or in a task."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from pyspark import TaskContext


class SegtoolError(Exception):
    """segtool failed. The message is its own."""


@dataclass(frozen=True)
class Segtool:
    """A program and a store, each of which has the same path on every machine."""

    program: str
    store: str

    def run(
        self, command: str, *args: str, stdin: Iterable[bytes | memoryview] = ()
    ) -> bytes:
        return b"".join(self.lines(command, args, stdin))

    def lines(
        self, command: str, args: Sequence[str], stdin: Iterable[bytes | memoryview]
    ) -> Iterator[bytes]:
        """Yields the output, which no command starts before its input has ended."""
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                [self.program, *command.split(), self.store, *args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=_environment(),
            ) as process,
        ):
            assert process.stdin and process.stdout
            try:
                # A pipe breaks when segtool has given up, and its message says why.
                with suppress(BrokenPipeError):
                    process.stdin.writelines(stdin)
                    process.stdin.close()
                yield from process.stdout
            except BaseException:
                # Closing the pipe first would pass off a part of the input as all of it.
                process.kill()
                raise
            finally:
                with suppress(BrokenPipeError):
                    process.stdin.close()
            if status := process.wait():
                errors.seek(0)
                message = errors.read().decode(errors="replace").strip()
                raise SegtoolError(message or f"segtool ended with status {status}")


def _environment() -> dict[str, str]:
    """Keeps a task to the cores that Spark gave it."""
    task = TaskContext.get()
    return {**os.environ, **({"GOMAXPROCS": str(task.cpus())} if task else {})}


@contextmanager
def file_of(text: str) -> Iterator[str]:
    """Yields the path of a temporary file, for a command whose standard input is taken."""
    with tempfile.NamedTemporaryFile(prefix="ogham-", suffix=".json") as file:
        file.write(text.encode())
        file.flush()
        yield file.name
