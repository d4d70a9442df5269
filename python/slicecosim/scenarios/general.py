"""The agents that fit any scenario."""

from slicecosim.agents.dqn.options import DqnOptions
from slicecosim.agents.lookahead import LookaheadOptions
from slicecosim.agents.ppo_options import LagrangianOptions, PpoOptions
from slicecosim.registry import register_agent


def register_dqn(scenario: str | None) -> None:
    target = "slicecosim.agents.dqn.agent:DqnAgent"
    register_agent(
        "dqn",
        target,
        help="Deep Q-network",
        options=DqnOptions,
        scenario=scenario,
        native_inputs=False,
    )


def register_ppo(scenario: str | None) -> None:
    for name, target, help_text, options in (
        ("ppo", "ppo:PpoAgent", "Proximal policy optimization", PpoOptions),
        (
            "ppo-lagrangian",
            "lagrangian:LagrangianAgent",
            "PPO with each slice's SLA as a constraint",
            LagrangianOptions,
        ),
    ):
        register_agent(
            name,
            f"slicecosim.sb3.{target}",
            help=help_text,
            options=options,
            scenario=scenario,
            native_inputs=False,
        )


def register_lookahead(scenario: str, target: str) -> None:
    help_text = "A reference that tries variants of a tuned rule on copies of the state"
    register_agent("lookahead", target, help=help_text, options=LookaheadOptions, scenario=scenario)


def register_random(scenario: str | None) -> None:
    target = "slicecosim.agents.random:RandomAgent"
    register_agent(
        "random",
        target,
        help="Uniform over all actions, masked or not",
        scenario=scenario,
        native_inputs=False,
    )


register_dqn(None)
register_ppo(None)
register_random(None)
