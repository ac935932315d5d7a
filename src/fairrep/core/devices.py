"""Where torch computes, and in which precision."""

import torch


def pick_device(name: str = "auto") -> torch.device:
    """`auto` takes CUDA, then Apple MPS, then the CPU. Naming an absent device is an error."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    available = [kind for kind, found in present.items() if found]
    if name == "auto":
        return torch.device(available[0])
    if name not in available:
        raise ValueError(f"device {name!r} is not on this machine; use auto or one of {available}")
    return torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulating it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # An older torch cannot say, and gets float32.
        capabilities = (
            torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
        )
        native = (
            device.type == "cpu"
            and capabilities.get("avx512_bf16", False)
            and torch.backends.cpu.get_cpu_capability() == "AVX512"
        )
    return torch.bfloat16 if native else torch.float32


def send(batch: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Copy a batch to the device; pinning lets the copy overlap with work on a GPU."""
    if device.type == "cuda":
        return batch.pin_memory().to(device, non_blocking=True)
    return batch.to(device)
