"""Process and port utilities for tests."""

import socket

import psutil


def list_process_tree(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def assert_exited(processes):
    _, alive = psutil.wait_procs(processes, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
