# In this directory: slicecosim sweep config=paper.yaml
scenario: qos
macro: {cells: 21}
mobility: {speed_kmh: 30}
embb: {users: 160, user_mbps: 1.5}
urllc: {users: 25}
mmtc: {users: 25, user_mbps: 0.04}
control: cell
action: direct
controls: [min_ratio, scheduler]
observation_function: mdp.py:observe
action_function: mdp.py:act
reward_function: mdp.py:reward
sweep:
  agent: [dqn, proportional, unsliced]
  seed: [1, 2, 3, 4, 5]
