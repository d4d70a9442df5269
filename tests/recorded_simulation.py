"""Replays the simulation's frames of a recording, and fails if the agent's frames differ."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

import zmq

STOP_FRAME = b"\x10\x01"

parser = argparse.ArgumentParser()
parser.add_argument("recording", type=Path)
parser.add_argument("--openGymPort")
parser.add_argument("--simSeed")
parser.add_argument("--log", type=Path, default=os.devnull)
parser.add_argument("--fault", choices=["crash", "hang", "exit"])
options = parser.parse_args()
socket = zmq.Context().socket(zmq.REQ)
socket.connect(f"tcp://127.0.0.1:{options.openGymPort}")
frames = [
    bytes.fromhex(frame["hex"]) for frame in json.loads(options.recording.read_text())["frames"]
]
for index, (request, expected_reply) in enumerate(zip(frames[::2], frames[1::2], strict=True)):
    if index == 2 and options.fault:
        if options.fault == "hang":
            time.sleep(1000)
        sys.exit("injected crash" if options.fault == "crash" else 0)
    socket.send(request)
    if (reply := socket.recv()) == STOP_FRAME and expected_reply != STOP_FRAME:
        sys.exit()
    assert reply == expected_reply, f"frame {index} is {reply.hex()}"
options.log.write_text(options.simSeed)
