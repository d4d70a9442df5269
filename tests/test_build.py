import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]


def configure_build(build_directory, *options, **environment):
    command = ["cmake", "-S", ROOT, "-B", build_directory, "-G", "Ninja", *options]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_conda_protobuf_is_not_mixed_with_the_system_protobuf(tmp_path):
    conda = tmp_path / "conda"
    for name in ("bin/protoc", "include/google/protobuf/message_lite.h", "lib/libprotobuf-lite.so"):
        (conda / name).parent.mkdir(parents=True)
        (conda / name).touch(0o755)
    paths = {"PATH": f"{conda}/bin:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": str(conda)}
    assert configure_build(tmp_path / "build", CONDA_PREFIX=str(conda), **paths).returncode == 0
    assert str(conda) not in (tmp_path / "build/build.ninja").read_text()


def test_an_unbuilt_ns3_tree_names_the_build_command(tmp_path):
    assert "`./ns3 build`" in " ".join(
        configure_build(tmp_path, f"-DNS3_ROOT={tmp_path}").stderr.split()
    )


def test_an_ns3_tree_without_a_required_module_names_the_module(tmp_path):
    for name in ("include/ns3/core-module.h", "lib/libns3.49-core-default.so"):
        (tmp_path / "ns-3/build" / name).parent.mkdir(parents=True)
        (tmp_path / "ns-3/build" / name).touch()
    result = configure_build(tmp_path / "build", f"-DNS3_ROOT={tmp_path}/ns-3")
    assert "(3.49, C++23)" in result.stdout
    assert re.search(r"The ns-3 module [\w-]+ is not built", result.stderr)
