"""The policies of `ppo` and `sb3:` agents as functions of tensors."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from slicecosim.agents.exported import ExportedPolicy, Tensors
from slicecosim.envs.spaces import Space, get_choice_counts, list_leaf_spaces
from slicecosim.sb3.actions import ActionConverter
from slicecosim.sb3.rows import FEATURE_LIMIT, RowLayout


def export_sb3_policy(policy: Any, converter: ActionConverter) -> ExportedPolicy:
    """Its `observations` are flat rows, in which a discrete value is one number."""
    space = policy.observation_space
    leaves = list_leaf_spaces(space)
    sizes = [int(np.prod(leaf.shape or ())) for leaf in leaves]

    def select_actions(inputs: Tensors) -> Tensors:
        columns = inputs["observations"].split(sizes, dim=1)  # type: ignore[no-untyped-call]
        parts = [
            part.reshape(-1, *leaf.shape or ()) for part, leaf in zip(columns, leaves, strict=True)
        ]
        observations = (
            dict(zip(space, parts, strict=True)) if isinstance(space, spaces.Dict) else parts[0]
        )
        return {
            "actions": _convert_outputs(converter, _predict_outputs(policy, observations, inputs))
        }

    examples = {"observations": torch.zeros(2, sum(sizes))} | _create_mask_example(policy)
    return ExportedPolicy(select_actions, [policy], examples)


def export_ppo_policy(
    policy: Any, layout: RowLayout, feature_means: Any, feature_scales: Any
) -> ExportedPolicy:
    """Its further inputs are the `info_features`, and the state `memory`, which starts as zeros."""
    options = layout.options
    means, scales = torch.tensor(feature_means), torch.tensor(feature_scales)
    centres, action_scales, lows, highs = map(torch.tensor, layout.get_row_transform())

    def select_actions(inputs: Tensors) -> Tensors:
        features = torch.cat([inputs[name] for name in ("observations", *options.info_features)], 1)
        if options.memory:
            averages, outputs, has_started = inputs["memory"].split(memory_sizes, dim=1)  # type: ignore[no-untyped-call]
            weight = 1 - has_started * (1 - options.memory)
            averages = averages + weight * (torch.cat([features, outputs], 1) - averages)
            features = torch.cat([features, averages], 1)
        features = ((features - means) / scales).clamp(-FEATURE_LIMIT, FEATURE_LIMIT)
        outputs = _predict_outputs(policy, features, inputs)
        actions = _convert_outputs(layout.converter, outputs)
        results = {
            "actions": actions
            if layout.is_discrete
            else (centres + action_scales * actions).clamp(lows, highs)
        }
        if options.memory:
            continuous = [] if layout.is_discrete else [outputs]
            results["next_memory"] = torch.cat(
                [averages, *continuous, torch.ones_like(has_started)], 1
            )
        return results

    memory_sizes = [layout.memory_size, layout.output_size, 1]
    examples = {"observations": torch.zeros(2, layout.input_size)} | _create_mask_example(policy)
    examples |= {name: torch.zeros(2, 1) for name in options.info_features}
    examples |= {"memory": torch.zeros(2, sum(memory_sizes))} if options.memory else {}
    return ExportedPolicy(select_actions, [policy], examples)


def _create_mask_example(policy: Any) -> Tensors:
    is_maskable = isinstance(policy, MaskableActorCriticPolicy)
    return (
        {"masks": torch.ones(2, spaces.flatdim(policy.action_space)).bool()} if is_maskable else {}
    )


def _predict_outputs(policy: Any, observations: Any, inputs: Tensors) -> torch.Tensor:
    """As `policy.predict` with `deterministic=True`."""
    space: Space = policy.action_space
    if not hasattr(policy, "mlp_extractor"):
        outputs: torch.Tensor = policy._predict(observations, deterministic=True)
    else:  # its distributions validate their arguments, which cannot be exported
        features = policy.extract_features(observations)
        features = features if policy.share_features_extractor else features[0]
        outputs = policy.action_net(policy.mlp_extractor.forward_actor(features))
        if not isinstance(space, spaces.Box):
            scores = (
                outputs.masked_fill(~inputs["masks"], -torch.inf) if "masks" in inputs else outputs
            )
            parts = scores.split(get_choice_counts(space).tolist(), dim=1)
            return torch.stack([part.argmax(dim=1) for part in parts], 1).reshape(
                -1, *space.shape or ()
            )
        outputs = outputs.tanh() if policy.squash_output else outputs
    if not isinstance(space, spaces.Box):
        return outputs
    low, high = (torch.tensor(bound).flatten() for bound in (space.low, space.high))
    return (low + (outputs + 1) / 2 * (high - low) if policy.squash_output else outputs).clamp(
        low, high
    )


def _convert_outputs(converter: ActionConverter, outputs: torch.Tensor) -> torch.Tensor:
    columns = [column.to(outputs.dtype) for column in converter.select_columns(outputs)]
    return torch.stack(columns, 1) if columns else outputs
