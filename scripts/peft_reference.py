#!/usr/bin/env python3
"""What Transformers and PEFT predict, for checking solscope's conversions against.

`fixture FOLDER` writes the tiny random-weight Llama, its adapter and their
predictions that the tests hold. `predict BASE ADAPTER` prints predictions for
the JSON list of prompts on standard input. Both need `peft`.
"""

from __future__ import annotations

import argparse
import json
import string
import sys
from pathlib import Path
from typing import Any

import peft
import tokenizers
import torch
import transformers

WORDS = 8
PROMPTS = [
    "contract Vault { function withdraw() public { msg.sender.call(); } }\n",
    "pragma solidity ^0.4.24;\nuint256 total = 1000 * price;\n" * 4,
]


def first_tokens(tokenizer: Any, word: str) -> set[int]:
    """The engine counts every way to write a word towards that word."""
    cases = {word, word.lower(), word.upper(), word[0].upper() + word[1:]}
    spellings = [space + case for case in cases for space in ("", " ")]
    return {tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings}


def likeliest_words(tokenizer: Any, chances: torch.Tensor) -> dict[str, set[int]]:
    """Words that their first token tells apart, so one step decides between them."""
    words: dict[str, set[int]] = {}
    for token in chances.argsort(descending=True).tolist():
        word = tokenizer.decode([token]).removeprefix(" ")
        if word.isascii() and word.isalpha():
            tokens = first_tokens(tokenizer, word)
            if all(tokens.isdisjoint(taken) for taken in words.values()):
                words[word] = tokens
        if len(words) == WORDS:
            break
    return words


def shares(chances: torch.Tensor, words: dict[str, set[int]]) -> list[float]:
    masses = [chances[list(tokens)].sum().item() for tokens in words.values()]
    return [round(mass / sum(masses), 6) for mass in masses]


def predict(base: Path, adapter: Path, prompts: list[str]) -> str:
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    plain = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    model = peft.PeftModel.from_pretrained(plain, adapter).eval()
    cases = []
    for prompt in prompts:
        inputs = tokenizer(prompt, return_tensors="pt")["input_ids"]
        with torch.no_grad():
            tuned = model(inputs).logits[0, -1].softmax(-1)
            with model.disable_adapter():
                untuned = model(inputs).logits[0, -1].softmax(-1)
        words = likeliest_words(tokenizer, tuned)
        case = {"prompt": prompt, "words": list(words)}
        cases.append(
            case | {"base": shares(untuned, words), "tuned": shares(tuned, words)}
        )
    return json.dumps(cases, indent=1) + "\n"


def tiny_tokenizer() -> Any:
    """Every byte, and each letter after a space."""
    merges = [("Ġ", letter) for letter in string.ascii_letters]
    tokens = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens += ["".join(pair) for pair in merges]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    bpe = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges))
    bpe.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = tokenizers.decoders.ByteLevel()
    bpe.add_special_tokens(["<s>", "</s>"])
    bpe.post_processor = tokenizers.processors.TemplateProcessing(
        single="<s> $A", special_tokens=[("<s>", len(tokens))]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe, bos_token="<s>", eos_token="</s>"
    )


def write_fixture(folder: Path) -> None:
    """Grouped keys, Llama 3's rotary scaling and a strong adapter: each shows a wrong row order."""
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer()
    rope = {"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0}
    rope |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
    sizes: dict[str, Any] = {
        "vocab_size": len(tokenizer),
        "hidden_size": 64,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 4096,
        "rope_parameters": rope | {"original_max_position_embeddings": 64},
        "initializer_range": 0.15,
        "bos_token_id": tokenizer.bos_token_id,
        "eos_token_id": tokenizer.eos_token_id,
    }
    model: Any = transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes))
    model.to(torch.bfloat16).save_pretrained(folder / "llama")
    tokenizer.save_pretrained(folder / "llama")

    lora = peft.LoraConfig(
        r=2, lora_alpha=6, target_modules="all-linear", init_lora_weights=False
    )
    peft.get_peft_model(model.float(), lora).save_pretrained(folder / "adapter")
    (folder / "adapter" / "README.md").unlink()
    (folder / "predictions.json").write_text(
        predict(folder / "llama", folder / "adapter", PROMPTS)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fixture").add_argument("folder", type=Path)
    predicting = commands.add_parser("predict")
    predicting.add_argument("base", type=Path)
    predicting.add_argument("adapter", type=Path)
    args = parser.parse_args()
    if args.command == "fixture":
        write_fixture(args.folder)
    else:
        print(predict(args.base, args.adapter, json.load(sys.stdin)), end="")


if __name__ == "__main__":
    main()
