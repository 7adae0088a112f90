#!/usr/bin/env python3
"""Write one tiny, seeded, random-weight GGUF file per architecture.

The models talk nonsense, but llama.cpp runs them through the same graphs and
caches as their full-size relatives, and their logits depend on far-back
context, so a test notices a lost or mixed-up cache. Needs `gguf` and `numpy`.

Shapes are written in ggml order (input dimension first), as in llama.cpp's
`src/models/*.cpp`.
"""

from __future__ import annotations

import argparse
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

CONTEXT = 16384
WINDOW = 64
EMBD = 64
FF = 128
HEADS, KV_HEADS, HEAD = 2, 1, 32
ROPE = 16  # rotated part of a head, where only a part is rotated
EXPERTS, EXPERTS_USED, EXPERT_FF = 4, 2, 32
LATENT = 32  # compressed key/value width in latent attention
CONV, INNER, STATE = 4, 2 * EMBD, 16
SSM_HEADS, SSM_GROUPS = 8, 2
RANK = 16  # every low-rank projection
SHARPNESS = 2.0  # query gain: flat attention would average the context away

Value = bool | int | float | str | list[int]
Tensor = Callable[[np.random.Generator], NDArray[np.float64]]
Tensors = dict[str, Tensor]


# Initialisers


def normal(*shape: int, mean: float = 0.0, std: float = 1.0) -> Tensor:
    return lambda rng: rng.normal(mean, std, shape[::-1])


def uniform(*shape: int, low: float, high: float) -> Tensor:
    return lambda rng: rng.uniform(low, high, shape[::-1])


def linear(*shape: int, gain: float = 1.0) -> Tensor:
    """A projection that scales the size of its input by `gain`."""
    return normal(*shape, std=gain / shape[0] ** 0.5)


def scale(*shape: int, gain: float = 1.0) -> Tensor:
    return normal(*shape, mean=gain, std=0.1)


def bias(*shape: int) -> Tensor:
    return normal(*shape, std=0.02)


def slow_decay(*shape: int) -> Tensor:
    """State-space decay rates that remember for thousands of tokens."""
    return uniform(*shape, low=-0.005, high=-0.0005)


def time_step(*shape: int) -> Tensor:
    """A bias that puts the time step near 0.1 after the softplus."""
    return uniform(*shape, low=-3.0, high=-2.0)


# Blocks


def norms(*names: str, width: int = EMBD) -> Tensors:
    return {f"{name}.weight": scale(width) for name in names}


def layer_norms(*names: str) -> Tensors:
    return norms(*names) | {f"{name}.bias": bias(EMBD) for name in names}


def attention(*, qk_norm: bool = False, gated: bool = False) -> Tensors:
    queries = HEADS * HEAD * (2 if gated else 1)
    gain = 4.0 if gated else 1.0  # the gate damps the output
    tensors = {
        "attn_q.weight": linear(EMBD, queries, gain=SHARPNESS),
        "attn_k.weight": linear(EMBD, KV_HEADS * HEAD),
        "attn_v.weight": linear(EMBD, KV_HEADS * HEAD),
        "attn_output.weight": linear(HEADS * HEAD, EMBD, gain=gain),
    }
    if qk_norm:
        tensors["attn_q_norm.weight"] = scale(HEAD, gain=SHARPNESS)
        tensors["attn_k_norm.weight"] = scale(HEAD)
    return tensors


def latent_attention() -> Tensors:
    return {
        "attn_q.weight": linear(EMBD, HEADS * (HEAD + ROPE), gain=SHARPNESS),
        "attn_kv_a_mqa.weight": linear(EMBD, LATENT + ROPE),
        "attn_kv_a_norm.weight": scale(LATENT),
        "attn_k_b.weight": linear(HEAD, LATENT, HEADS),
        "attn_v_b.weight": linear(LATENT, HEAD, HEADS),
        "attn_output.weight": linear(HEADS * HEAD, EMBD),
    }


def feed_forward(width: int = FF, suffix: str = "", *stack: int) -> Tensors:
    return {
        f"ffn_gate{suffix}.weight": linear(EMBD, width, *stack),
        f"ffn_up{suffix}.weight": linear(EMBD, width, *stack),
        f"ffn_down{suffix}.weight": linear(width, EMBD, *stack),
    }


def experts(width: int, *, shared: int = 0) -> Tensors:
    tensors = {"ffn_gate_inp.weight": linear(EMBD, EXPERTS)}
    tensors |= feed_forward(width, "_exps", EXPERTS)
    if shared:
        tensors |= feed_forward(shared * width, "_shexp")
    return tensors


def delta_net() -> Tensors:
    channels = 2 * SSM_GROUPS * STATE + INNER
    return {
        "attn_qkv.weight": linear(EMBD, channels),
        "attn_gate.weight": linear(EMBD, INNER),
        "ssm_conv1d.weight": linear(CONV, channels),
        "ssm_dt.bias": time_step(SSM_HEADS),
        "ssm_a": slow_decay(SSM_HEADS),
        "ssm_alpha.weight": linear(EMBD, SSM_HEADS),
        "ssm_beta.weight": linear(EMBD, SSM_HEADS),
        "ssm_norm.weight": scale(STATE),
        "ssm_out.weight": linear(INNER, EMBD),
    }


def mamba() -> Tensors:
    return {
        "ssm_in.weight": linear(EMBD, 2 * INNER),
        "ssm_conv1d.weight": linear(CONV, INNER),
        "ssm_conv1d.bias": bias(INNER),
        "ssm_x.weight": linear(INNER, RANK + 2 * STATE),
        "ssm_dt_norm.weight": scale(RANK),
        "ssm_dt.weight": linear(RANK, INNER, gain=0.5),
        "ssm_dt.bias": time_step(INNER),
        "ssm_b_norm.weight": scale(STATE),
        "ssm_c_norm.weight": scale(STATE),
        "ssm_a": slow_decay(STATE, INNER),
        "ssm_d": scale(INNER),
        "ssm_out.weight": linear(INNER, EMBD, gain=0.1),  # no norm tames the state
    }


def mamba2() -> Tensors:
    channels = INNER + 2 * SSM_GROUPS * STATE
    return {
        "ssm_in.weight": linear(EMBD, INNER + channels + SSM_HEADS),
        "ssm_conv1d.weight": linear(CONV, channels),
        "ssm_conv1d.bias": bias(channels),
        "ssm_dt.bias": time_step(SSM_HEADS),
        "ssm_a": slow_decay(1, SSM_HEADS),
        "ssm_d": scale(1, SSM_HEADS),
        "ssm_norm.weight": scale(INNER // SSM_GROUPS, SSM_GROUPS),
        "ssm_out.weight": linear(INNER, EMBD),
    }


def rwkv7() -> Tensors:
    tensors = layer_norms("attn_norm", "attn_norm_2", "time_mix_ln") | {
        "time_mix_w0.weight": uniform(EMBD, low=-9.0, high=-6.0),  # slow decay
        "time_mix_a0.weight": uniform(EMBD, low=-5.0, high=-3.0),  # slow overwriting
        "time_mix_v0.weight": bias(EMBD),
        "time_mix_lerp_fused.weight": uniform(EMBD, 1, 1, 6, low=0.0, high=1.0),
        "time_mix_k_k.weight": scale(EMBD),
        "time_mix_k_a.weight": bias(EMBD),
        "time_mix_r_k.weight": bias(EMBD),
        "channel_mix_lerp_k.weight": uniform(EMBD, low=0.0, high=1.0),
        "channel_mix_key.weight": linear(EMBD, FF),
        "channel_mix_value.weight": linear(FF, EMBD, gain=0.5),
    }
    for name in "wavg":
        tensors[f"time_mix_{name}1.weight"] = linear(EMBD, RANK)
        tensors[f"time_mix_{name}2.weight"] = linear(RANK, EMBD)
    for name in ("key", "value", "receptance", "output"):
        tensors[f"time_mix_{name}.weight"] = linear(EMBD, EMBD)
    return tensors


# Vocabularies and chat templates


@dataclass(frozen=True)
class Vocabulary:
    """One token per byte, followed by a family's special tokens."""

    model: str  # llama.cpp's tokenizer: "llama", "gpt2" or "rwkv"
    roles: dict[str, str]  # "bos", "eos", ... -> token
    control: tuple[str, ...] = ()
    visible: tuple[str, ...] = ()  # whole tokens that are printed as text
    pre: str = "default"
    add_bos: bool = False

    def tokens(self) -> dict[str, gguf.TokenType]:
        kind = gguf.TokenType
        if self.model == "llama":
            tokens = {f"<0x{b:02X}>": kind.BYTE for b in range(256)} | {"▁": kind.NORMAL}
        elif self.model == "gpt2":
            tokens = dict.fromkeys([*gpt2_alphabet(), "ĠĠ"], kind.NORMAL)
        else:
            escaped = [f"\\x{b:02x}" for b in range(256)]
            tokens = dict.fromkeys([*escaped, r"\n\n"], kind.NORMAL)
        for token in (*self.roles.values(), *self.control):
            tokens.setdefault(token, kind.CONTROL)
        return tokens | dict.fromkeys(self.visible, kind.USER_DEFINED)

    def write(self, writer: gguf.GGUFWriter) -> None:
        tokens = self.tokens()
        texts = list(tokens)
        writer.add_tokenizer_model(self.model)
        writer.add_tokenizer_pre(self.pre)
        writer.add_token_list(texts)
        writer.add_token_types([int(kind) for kind in tokens.values()])
        writer.add_add_bos_token(self.add_bos)
        if self.model == "llama":
            writer.add_token_scores([0.0] * len(texts))
            writer.add_add_space_prefix(False)
        elif self.model == "gpt2":
            writer.add_token_merges(["Ġ Ġ"])  # the loader requires a merge list
        for role, token in self.roles.items():
            writer.add_uint32(f"tokenizer.ggml.{role}_token_id", texts.index(token))


def gpt2_alphabet() -> list[str]:
    """The character that stands for each byte in a byte-level BPE vocabulary."""
    printable = {*range(33, 127), *range(161, 173), *range(174, 256)}
    spare = iter(range(256, 512))
    return [chr(b if b in printable else next(spare)) for b in range(256)]


def chat_template(turn: str, reply: str, start: str = "") -> str:
    """A template that renders `turn` per message and `reply` to open the answer."""
    return (
        start
        + "{% for message in messages %}"
        + turn
        + "{% endfor %}{% if add_generation_prompt %}"
        + reply
        + "{% endif %}"
    )


# Architectures


@dataclass(frozen=True)
class Architecture:
    name: str
    layers: list[Tensors]
    settings: dict[str, Value]  # GGUF keys, without the architecture prefix
    vocabulary: Vocabulary
    template: str | None = None
    outer: Tensors = field(default_factory=dict)  # tensors outside the layers
    embedding_std: float = 1.0


COMMON: dict[str, Value] = {
    "context_length": CONTEXT,
    "embedding_length": EMBD,
    "feed_forward_length": FF,
    "attention.layer_norm_rms_epsilon": 1e-6,
}
ATTENTION: dict[str, Value] = {
    "attention.head_count": HEADS,
    "attention.head_count_kv": KV_HEADS,
}
MOE: dict[str, Value] = {"expert_count": EXPERTS, "expert_used_count": EXPERTS_USED}
SSM: dict[str, Value] = {
    "ssm.conv_kernel": CONV,
    "ssm.inner_size": INNER,
    "ssm.state_size": STATE,
}
GROUPED_SSM: dict[str, Value] = SSM | {
    "ssm.time_step_rank": SSM_HEADS,
    "ssm.group_count": SSM_GROUPS,
}
PRE_NORMS = norms("attn_norm", "ffn_norm")

ARCHITECTURES = [
    Architecture(
        name="gemma3",
        layers=4 * [
            PRE_NORMS
            | norms("post_attention_norm", "post_ffw_norm")
            | attention(qk_norm=True)
            | feed_forward()
        ],
        settings=ATTENTION | {
            "attention.sliding_window": WINDOW,
            "attention.sliding_window_pattern": 4,  # three windowed layers, one global
            "rope.freq_base": 1e6,
        },
        vocabulary=Vocabulary(
            "llama",
            {"bos": "<bos>", "eos": "<eos>", "unknown": "<unk>", "padding": "<pad>"},
            control=("<start_of_turn>", "<end_of_turn>"),
            add_bos=True,
        ),
        template=chat_template(
            start="{{ bos_token }}",
            turn="<start_of_turn>{{ 'model' if message['role'] == 'assistant' else 'user' }}\n"
            "{{ message['content'] | trim }}<end_of_turn>\n",
            reply="<start_of_turn>model\n",
        ),
        embedding_std=EMBD**-0.5,  # the graph multiplies by the root of the width
    ),
    Architecture(
        name="qwen35moe",
        layers=[
            norms("attn_norm", "post_attention_norm")
            | mixer
            | experts(EXPERT_FF, shared=1)
            | {"ffn_gate_inp_shexp.weight": linear(EMBD)}
            for mixer in (*3 * [delta_net()], attention(qk_norm=True, gated=True))
        ],
        settings=ATTENTION | MOE | GROUPED_SSM | {
            "expert_feed_forward_length": EXPERT_FF,
            "expert_shared_feed_forward_length": EXPERT_FF,
            "full_attention_interval": 4,
            "rope.dimension_count": ROPE,
            "rope.dimension_sections": [3, 3, 2, 0],
            "rope.freq_base": 1e7,
        },
        vocabulary=Vocabulary(
            "gpt2",
            {"bos": "<|endoftext|>", "eos": "<|im_end|>", "padding": "<|endoftext|>"},
            control=("<|im_start|>",),
            visible=("<think>", "</think>"),
            pre="qwen35",
        ),
        template=chat_template(
            turn="<|im_start|>{{ message['role'] }}\n{{ message['content'] }}<|im_end|>\n",
            reply="<|im_start|>assistant\n<think>\n"
            "{% if enable_thinking is defined and not enable_thinking %}"
            "{{ '\\n</think>\\n\\n' }}{% endif %}",
        ),
    ),
    Architecture(
        name="deepseek2",
        layers=[
            PRE_NORMS | latent_attention() | ffn
            for ffn in (feed_forward(), *2 * [experts(EXPERT_FF, shared=2)])
        ],
        settings=ATTENTION | MOE | {
            "attention.head_count_kv": 1,  # all heads share the latent vector
            "attention.q_lora_rank": 0,  # uncompressed queries, as in V2-Lite
            "attention.kv_lora_rank": LATENT,
            "attention.key_length": LATENT + ROPE,
            "attention.value_length": LATENT,
            "attention.key_length_mla": HEAD + ROPE,
            "attention.value_length_mla": HEAD,
            "leading_dense_block_count": 1,
            "expert_feed_forward_length": EXPERT_FF,
            "expert_shared_count": 2,
            "expert_weights_scale": 1.0,
            "rope.dimension_count": ROPE,
            "rope.scaling.type": "yarn",
            "rope.scaling.factor": 4.0,
            "rope.scaling.original_context_length": CONTEXT // 4,
            "rope.scaling.yarn_log_multiplier": 0.0707,
        },
        vocabulary=Vocabulary(
            "gpt2",
            {"bos": "<｜begin▁of▁sentence｜>", "eos": "<｜end▁of▁sentence｜>"},
            pre="deepseek-llm",
            add_bos=True,
        ),
        template=chat_template(
            start="{{ bos_token }}",
            turn="{% if message['role'] == 'assistant' %}"
            "{{ 'Assistant: ' + message['content'] + eos_token }}"
            "{% else %}{{ 'User: ' if message['role'] == 'user' else '' }}"
            "{{ message['content'] }}\n\n{% endif %}",
            reply="Assistant:",
        ),
    ),
    Architecture(
        name="rwkv7",
        layers=3 * [rwkv7()],
        settings={
            "attention.head_count": 0,
            "attention.layer_norm_epsilon": 1e-5,
            "attention.decay_lora_rank": RANK,
            "attention.iclr_lora_rank": RANK,
            "attention.value_residual_mix_lora_rank": RANK,
            "attention.gate_lora_rank": RANK,
            "wkv.head_size": 64,
        },
        vocabulary=Vocabulary("rwkv", {"bos": "<s>", "eos": "<s>", "eot": r"\n\n"}),
        outer=layer_norms("token_embd_norm", "output_norm"),
    ),
    Architecture(
        name="jamba",
        layers=[
            PRE_NORMS | mamba() | feed_forward(),
            PRE_NORMS | mamba() | experts(FF),
            PRE_NORMS | attention() | feed_forward(),
            PRE_NORMS | mamba() | experts(FF),
        ],
        settings=ATTENTION | MOE | SSM | {
            "attention.head_count_kv": [0, 0, KV_HEADS, 0],  # zero marks a Mamba layer
            "ssm.time_step_rank": RANK,
        },
        vocabulary=Vocabulary(
            "llama",
            {
                "bos": "<|startoftext|>",
                "eos": "<|endoftext|>",
                "eot": "<|eom|>",
                "unknown": "<|unk|>",
                "padding": "<|pad|>",
            },
            control=("<|bom|>", "<|system|>", "<|user|>", "<|assistant|>"),
            add_bos=True,
        ),
        template=chat_template(
            start="{{ bos_token }}",
            turn="<|bom|><|{{ message['role'] }}|> {{ message['content'] }}<|eom|>",
            reply="<|bom|><|assistant|>",
        ),
    ),
    Architecture(
        name="granitehybrid",
        layers=[
            PRE_NORMS | mixer | feed_forward()
            for mixer in (mamba2(), mamba2(), attention(), mamba2())
        ],
        settings=ATTENTION | GROUPED_SSM | {
            "attention.head_count_kv": [0, 0, KV_HEADS, 0],  # zero marks a Mamba layer
            "rope.dimension_count": ROPE,
        },
        vocabulary=Vocabulary(
            "gpt2",
            {"bos": "<|begin_of_text|>", "eos": "<|end_of_text|>"},
            control=("<|start_of_role|>", "<|end_of_role|>"),
            pre="llama-bpe",
        ),
        template=chat_template(
            turn="<|start_of_role|>{{ message['role'] }}<|end_of_role|>"
            "{{ message['content'] }}<|end_of_text|>\n",
            reply="<|start_of_role|>assistant<|end_of_role|>",
        ),
    ),
    Architecture(
        name="mamba2",
        layers=3 * [norms("attn_norm") | mamba2()],
        settings=GROUPED_SSM | {"attention.head_count": 0, "feed_forward_length": 0},
        vocabulary=Vocabulary(
            "gpt2", {"bos": "<|endoftext|>", "eos": "<|endoftext|>"}, pre="olmo"
        ),
    ),
]


def all_tensors(architecture: Architecture) -> Tensors:
    size = len(architecture.vocabulary.tokens())
    tensors = {
        "token_embd.weight": normal(EMBD, size, std=architecture.embedding_std),
        "output_norm.weight": scale(EMBD),
        "output.weight": linear(EMBD, size, gain=2.0),
    } | architecture.outer
    for index, layer in enumerate(architecture.layers):
        tensors |= {f"blk.{index}.{name}": tensor for name, tensor in layer.items()}
    return tensors


def write_model(architecture: Architecture, path: Path) -> None:
    writer = gguf.GGUFWriter(path, architecture.name)
    writer.add_name(f"tiny-{architecture.name} (random weights)")
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_block_count(len(architecture.layers))
    adders: dict[type, Callable[..., None]] = {
        bool: writer.add_bool,
        int: writer.add_uint32,
        float: writer.add_float32,
        str: writer.add_string,
        list: writer.add_array,
    }
    for key, value in (COMMON | architecture.settings).items():
        adders[type(value)](f"{architecture.name}.{key}", value)
    architecture.vocabulary.write(writer)
    if architecture.template is not None:
        writer.add_chat_template(architecture.template)
    for name, tensor in all_tensors(architecture).items():
        # Seeded by name, so that editing one tensor leaves the others unchanged.
        rng = np.random.default_rng(zlib.crc32(f"{architecture.name}/{name}".encode()))
        # Four bits of mantissa are random enough, and let Git store a third of the bytes.
        bits = tensor(rng).astype(np.float32).view(np.uint32) & np.uint32(0xFFF80000)
        writer.add_tensor(name, bits.view(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Write tiny random-weight GGUF files.")
    parser.add_argument("out_dir", type=Path, help="where to write tiny-<architecture>.gguf")
    out_dir: Path = parser.parse_args().out_dir
    out_dir.mkdir(parents=True, exist_ok=True)
    for architecture in ARCHITECTURES:
        path = out_dir / f"tiny-{architecture.name}.gguf"
        write_model(architecture, path)
        print(f"{path} ({path.stat().st_size // 1024} KiB)")


if __name__ == "__main__":
    main()
