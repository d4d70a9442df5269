"""Building a user's C++ against the installed headers and library."""

import fcntl
import logging
import shutil
import subprocess
from pathlib import Path

from slicecosim_native import wire_pb2

from slicecosim.errors import InputError
from slicecosim.files import resolve_path

logger = logging.getLogger(__name__)

_CMAKE_PACKAGE = Path(wire_pb2.__file__).with_name("cmake")
_TEMPLATE = Path(__file__).parents[1] / "template"


def is_plugin(directory: str) -> bool:
    """Return whether `directory` has a CMakeLists.txt."""
    return (resolve_path(directory) / "CMakeLists.txt").is_file()


def write_template(directory: Path) -> None:
    """Copy the scenario template to `directory`, which must be new or empty."""
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise InputError(f"{directory}: is not empty; name a new directory")
    shutil.copytree(
        _TEMPLATE,
        directory,
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
        ignore=shutil.ignore_patterns("__pycache__"),
    )


def build_plugin(directory: str) -> Path:
    """Build the plugin in `directory` if it is out of date, and return its shared library.

    Raises:
        InputError: The directory is not a plugin, a build tool is missing, or the build fails.
    """
    if not is_plugin(directory):
        raise InputError(f"{directory}: has no CMakeLists.txt; `slicecosim new DIR` writes one")
    if not _CMAKE_PACKAGE.is_dir():
        raise InputError(f"{directory}: needs an install from source, or the image's dev target")
    if not all(map(shutil.which, ("cmake", "ninja", "c++"))):
        raise InputError(
            f"{directory}: needs a compiler; run `apt-get install cmake ninja-build g++`"
        )
    logger.debug("building the plugin %s", directory)
    source = resolve_path(directory).resolve()
    build_directory = source / "build"
    build_directory.mkdir(exist_ok=True)
    # A directory that has moved, as into a container, cannot use its old CMake cache.
    expected_stamp = f"{source}\n{_CMAKE_PACKAGE}\n"
    with (build_directory / ".configured").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != expected_stamp:
            options = [f"-Dslicecosim_DIR={_CMAKE_PACKAGE}", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
            (build_directory / "CMakeCache.txt").unlink(missing_ok=True)
            _run_cmake(directory, "-S", source, "-B", build_directory, "-G", "Ninja", *options)
            stamp.truncate(0)
            stamp.write(expected_stamp)
        _run_cmake(directory, "--build", build_directory)
    return build_directory / "libplugin.so"


def _run_cmake(directory: str, *arguments: str | Path) -> None:
    result = subprocess.run(
        ["cmake", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        raise InputError(f"{directory}: does not build:\n{result.stdout.rstrip()}")
    if "warning" in result.stdout:
        logger.warning("%s: %s", directory, result.stdout.rstrip())
