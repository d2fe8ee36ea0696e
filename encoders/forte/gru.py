"""A GRU layer for training on a CPU. torch's runs dozens of small operations a step; this fuses them.

With it, a forward and backward pass of the `shipped` preset takes 0.40 s of one core in single precision,
against 0.50 s with `torch.nn.GRU` on the same batches. That is two hours in ten of training.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..compiled import float_kernel

Floats = NDArray[np.float32]


def run_gru(gru: nn.GRU, inputs: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """As `gru(inputs, memory)`, for a batch-first GRU of one direction."""
    if not (gru.training and inputs.is_cpu):
        states, last = gru(inputs, memory)
        return states, last
    precision = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
    states, lasts = inputs.transpose(0, 1), []
    for layer, weights in enumerate(gru.all_weights):
        first = torch.zeros(len(inputs), gru.hidden_size) if memory is None else memory[layer].float()
        states = _Layer.apply(states.to(precision).contiguous(), first, *weights)
        lasts.append(states[-1])
    return states.transpose(0, 1), torch.stack(lasts)


class _Layer(torch.autograd.Function):
    """The tensors' axes are step, formula and unit. The gates lie in torch's order: reset, update, candidate.

    Matrices are multiplied in the precision of `inputs`, and the rest is done in single precision.
    """

    @staticmethod
    def forward(context: Any, *arguments: Tensor) -> Tensor:
        inputs, first, *weights = (tensor.detach() for tensor in arguments)
        input_weight, hidden_weight = (weight.to(inputs.dtype) for weight in weights[:2])
        biases = [bias.numpy() for bias in weights[2:]]
        gates = (inputs @ input_weight.T).float()
        recurrent, states = torch.empty_like(gates), torch.empty(len(inputs) + 1, *first.shape)
        states[0] = first
        for step, (gate, hidden, old) in enumerate(zip(gates.numpy(), recurrent, states, strict=False), 1):
            hidden.copy_(old.to(hidden_weight.dtype) @ hidden_weight.T)
            _step_forward(gate, hidden.numpy(), biases[0], biases[1], old.numpy(), states[step].numpy())
        context.kept = inputs, input_weight, hidden_weight, gates, recurrent, states[:-1]
        return states[1:]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        inputs, input_weight, hidden_weight, gates, recurrent, olds = context.kept
        del context.kept
        carried, lowered = torch.zeros_like(olds[0]), torch.empty_like(recurrent, dtype=hidden_weight.dtype)
        arrays = [tensor.numpy() for tensor in (gates, recurrent, olds, gradients[0].contiguous())]
        for step in reversed(range(len(gates))):
            _step_backward(
                arrays[0][step], arrays[1][step], arrays[2][step], arrays[3][step], carried.numpy()
            )
            carried += lowered[step].copy_(recurrent[step]) @ hidden_weight
        by_gate = gates.to(input_weight.dtype)
        return (
            by_gate @ input_weight,
            carried,
            (by_gate.flatten(0, 1).T @ inputs.flatten(0, 1)).float(),
            (lowered.flatten(0, 1).T @ olds.flatten(0, 1).to(hidden_weight.dtype)).float(),
            gates.sum((0, 1)),
            recurrent.sum((0, 1)),
        )


@float_kernel
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4. Unlike the library's, it vectorises."""
    x = min(max(value, np.float32(-4.97)), np.float32(4.97))
    square = x * x
    above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
    below = np.float32(62370) + square * (np.float32(3150) + square * np.float32(28))
    return x * above / (np.float32(135135) + square * below)


@float_kernel
def _step_forward(
    gates: Floats, recurrent: Floats, bias: Floats, hidden_bias: Floats, old: Floats, new: Floats
) -> None:
    """One step.

    `gates` comes in holding the inputs times their weights, and is left holding the gates.
    """
    size, half = old.shape[1], np.float32(0.5)
    for row in range(len(old)):
        gate, hidden = gates[row], recurrent[row]
        for unit in range(3 * size):
            gate[unit] += bias[unit]
            hidden[unit] += hidden_bias[unit]
        for unit in range(2 * size):
            gate[unit] = half + half * _tanh(half * (gate[unit] + hidden[unit]))
        update, candidate, remembered = gate[size:], gate[2 * size :], hidden[2 * size :]
        before, after = old[row], new[row]
        for unit in range(size):
            candidate[unit] = _tanh(candidate[unit] + gate[unit] * remembered[unit])
        for unit in range(size):
            after[unit] = candidate[unit] + update[unit] * (before[unit] - candidate[unit])


@float_kernel
def _step_backward(gates: Floats, recurrent: Floats, old: Floats, given: Floats, carried: Floats) -> None:
    """One step back. `gates` and `recurrent` are overwritten with the gradients of their inputs."""
    size, unity = old.shape[1], np.float32(1)
    for row in range(len(old)):
        gate, hidden, before, outside, passed = gates[row], recurrent[row], old[row], given[row], carried[row]
        updates, candidates, remembered = gate[size:], gate[2 * size :], hidden[2 * size :]
        for unit in range(size):
            total, update, candidate = outside[unit] + passed[unit], updates[unit], candidates[unit]
            passed[unit] = total * update
            updates[unit] = total * (before[unit] - candidate) * update * (unity - update)
            candidates[unit] = total * (unity - update) * (unity - candidate * candidate)
        for unit in range(size):
            reset = gate[unit]
            gate[unit] = candidates[unit] * remembered[unit] * reset * (unity - reset)
            remembered[unit] = candidates[unit] * reset
        for unit in range(2 * size):
            hidden[unit] = gate[unit]
