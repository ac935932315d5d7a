"""Where torch computes, and in which precision."""

import warnings
from functools import cache

import torch
from torch.nn import functional

from fairrep.core.files import PathLike, write_text


def pick_device(name: str = "auto") -> torch.device:
    """`auto` takes the first that works of CUDA, Apple MPS and the CPU. Another name must work."""
    device, faults = _choose(name)
    if faults:
        warnings.warn(f"{faults}; using {device}", stacklevel=2)
    return device


def record_device(name: str, path: PathLike, *, fast: bool = True) -> None:
    """Note for the provenance what a job computes on. `fast` is False if it keeps to float32."""
    device, faults = _choose(name)
    used = describe(device, fast_dtype(device) if fast else torch.float32)
    if faults:
        print(f"{faults}; using {device}", flush=True)  # a job's warnings reach only its log
    write_text(path, f"{used}; {faults}" if faults else used)


def describe(device: torch.device, dtype: torch.dtype) -> str:
    """What decides how the arithmetic rounds."""
    hardware = device.type
    if device.type == "cuda":
        hardware += f" ({torch.cuda.get_device_name(device)})"
    elif device.type == "cpu":
        hardware += f" ({torch.backends.cpu.get_cpu_capability()})"
    return f"{hardware}, {str(dtype).removeprefix('torch.')}, torch {torch.__version__}"


def _choose(name: str) -> tuple[torch.device, str]:
    """The device, and why any before it was passed over."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    available = [kind for kind, found in present.items() if found]
    if name not in ("auto", *available):
        raise ValueError(f"device {name!r} is not on this machine; use auto or one of {available}")
    faults: list[str] = []
    for kind in available if name == "auto" else [name]:
        if kind == "cpu" or not (fault := _fault_of(kind)):
            return torch.device(kind), "; ".join(faults)
        faults.append(f"torch {torch.__version__} cannot run on this {kind} device ({fault})")
    raise ValueError(f"{faults[0]}; use device auto or cpu, or a torch built for it")


@cache
def _fault_of(kind: str) -> str:
    """A GPU is "available" even if this build of torch has no kernels for it, so try some."""
    try:
        image = torch.ones(2, 8, 8, 8, device=kind)
        (functional.conv2d(image, image) @ image[:, :2, :1, :1]).relu().sum().item()
    except Exception as error:  # its type depends on the backend, and on what fails first
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return ""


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
