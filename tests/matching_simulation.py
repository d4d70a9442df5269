"""An ns3-gym simulation with reward 1 for the action that equals its random observation."""

import argparse
import random

import zmq
from slicecosim_native import ns3gym_pb2 as pb

CHOICE_COUNT = 3
STEP_COUNT = 400


def create_node(content):
    node = pb.Node(kind=pb.DISCRETE)
    node.content.Pack(content)
    return node


def send_request(message):
    socket.send(message.SerializeToString())
    return socket.recv()


parser = argparse.ArgumentParser()
parser.add_argument("--openGymPort")
parser.add_argument("--simSeed")
options = parser.parse_args()
rng = random.Random(options.simSeed)
socket = zmq.Context().socket(zmq.REQ)
socket.connect(f"tcp://127.0.0.1:{options.openGymPort}")
space = create_node(pb.DiscreteSpace(choices=CHOICE_COUNT))
send_request(pb.Greeting(observation_space=space, action_space=space))
reward = 0
for step in range(STEP_COUNT + 1):
    target = rng.randrange(CHOICE_COUNT)
    observation = create_node(pb.DiscreteDataContainer(choice=target))
    state = pb.State(observation=observation, reward=reward, ended=step == STEP_COUNT)
    if (answer := pb.Answer.FromString(send_request(state))).stop:
        break
    answer.action.content.Unpack(action := pb.DiscreteDataContainer())
    reward = int(action.choice == target)
