"""A network's raw outputs as encoded rows, in ways that gradients can pass through."""

import torch

from fairrep.synthesis.codec import Codec

TEMPERATURE = 1.5


class RowHead:
    def __init__(self, codec: Codec) -> None:
        columns = codec.columns.values()
        self.edges = [torch.from_numpy(one.edges).float() for one in columns if one.numeric]
        self.numeric = len(self.edges)
        self.widths = [one.width for one in columns if not one.numeric]
        # (categories, categorical columns): a product with it sums within each column.
        self.blocks = torch.eye(len(self.widths)).repeat_interleave(
            torch.tensor(self.widths, dtype=torch.long), dim=0
        )

    def draw(self, outputs: torch.Tensor, random: torch.Generator) -> torch.Tensor:
        """Ranks, and one category per column by straight-through Gumbel-softmax."""
        ranks, logits = outputs[..., : self.numeric], outputs[..., self.numeric :]
        uniform = torch.rand(logits.shape[1:], generator=random).clamp_(min=1e-10)
        noisy = self._below_peak(logits - uniform.log_().neg_().log_())
        weights = (noisy / TEMPERATURE).exp()
        soft = weights / (weights @ self.blocks @ self.blocks.T)
        return torch.cat([ranks.tanh(), soft + ((noisy == 0).float() - soft).detach()], 2)

    def snap(self, rows: torch.Tensor) -> torch.Tensor:
        """The rows as they are after decoding, so that nothing hides between two real values."""
        change = torch.zeros_like(rows)
        for number, edges in enumerate(self.edges):
            ranks = rows[..., number].detach().contiguous()
            below = torch.searchsorted(edges[1:-1], ranks)
            change[..., number] = (edges[below] + edges[below + 1]) / 2 - ranks
        return rows + change

    def error(self, outputs: torch.Tensor, rows: torch.Tensor, rank_sd: float) -> torch.Tensor:
        """Each member's negative log-likelihood of `rows`, per row."""
        ranks = (outputs[..., : self.numeric].tanh() - rows[..., : self.numeric]) / rank_sd
        logits = self._below_peak(outputs[..., self.numeric :])
        chosen = (logits * rows[..., self.numeric :]).sum(2)
        return (
            ranks.square().sum(2) / 2 + (logits.exp() @ self.blocks).log().sum(2) - chosen
        ).mean(1)

    def _below_peak(self, logits: torch.Tensor) -> torch.Tensor:
        if not self.widths:
            return logits
        peaks = [block.amax(2) for block in logits.detach().split(self.widths, 2)]
        owners = self.blocks.argmax(1)
        return (logits - torch.stack(peaks, 2).index_select(2, owners)).clamp(min=-60)
