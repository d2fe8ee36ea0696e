"""A masked language model, with a head for the association task and mean pooling for search."""

from typing import Any

import torch
from torch import Tensor, nn

from ..training.centring import Centre


class FormulaBert(nn.Module):
    def __init__(self, language_model: Any) -> None:
        super().__init__()
        self.language_model = language_model
        self.dimension: int = language_model.config.hidden_size
        self.association = nn.Sequential(
            nn.Linear(self.dimension, self.dimension), nn.Tanh(), nn.Linear(self.dimension, 2)
        )
        self.centre = Centre(self.dimension)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """The unit vectors that search uses."""
        return nn.functional.normalize(self.centre(self.pool(tokens, lengths)))

    def pool(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        attended = _attention_mask(tokens, lengths)
        states: Tensor = self.language_model.base_model(
            input_ids=tokens, attention_mask=attended
        ).last_hidden_state
        return _mean(states, attended)

    def predict(
        self, tokens: Tensor, lengths: Tensor, segments: Tensor, masked: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits of the tokens where `masked` is true, and of each pair's being associated."""
        states = []

        def narrow(module: nn.Module, arguments: object, output: Any) -> None:
            # The vocabulary-wide head then runs on the masked tokens alone, whatever the architecture.
            states.append(output.last_hidden_state)
            output.last_hidden_state = output.last_hidden_state[masked][None]

        inputs = {"input_ids": tokens, "attention_mask": _attention_mask(tokens, lengths)}
        if getattr(self.language_model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = segments
        with self.language_model.base_model.register_forward_hook(narrow):
            logits = self.language_model(**inputs).logits[0]
        # Left to the first token alone, as in BERT, a small model does not learn to compare the two formulas.
        first, second = (_mean(states[0], inputs["attention_mask"] * (segments == side)) for side in (0, 1))
        return logits, self.association(states[0][:, 0] + first * second)


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    return (states * chosen[:, :, None]).sum(1) / chosen.sum(1, keepdim=True).clamp(min=1)


def _attention_mask(tokens: Tensor, lengths: Tensor) -> Tensor:
    return (torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]).long()
