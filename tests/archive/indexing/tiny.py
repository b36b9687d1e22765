"""A real SigLIP and a real OWL-ViT, a thousand times too small, with random weights."""

import json

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    OwlViTConfig,
    OwlViTForObjectDetection,
    PreTrainedTokenizerFast,
    SiglipConfig,
    SiglipModel,
)

SIDE = 32
_TOWER = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
_WORDS = ["[pad]", "[unk]", *"0123456789", "car", "hat", "dog", "tram"]
_TEXT = {**_TOWER, "vocab_size": len(_WORDS), "max_position_embeddings": 16}
_TEXT |= {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0}
_VISION = {**_TOWER, "image_size": SIDE, "patch_size": 16}


def save_encoder(folder, seed=0):
    torch.manual_seed(seed)
    return _save(SiglipModel(SiglipConfig(text_config=_TEXT, vision_config=_VISION)), folder)


def save_detector(folder):
    torch.manual_seed(0)
    config = OwlViTConfig(text_config=_TEXT, vision_config=_VISION, projection_dim=32)
    model = OwlViTForObjectDetection(config)
    with torch.no_grad():  # every patch is then an object, and its box is the patch
        for layer in (
            model.box_head.dense2,
            model.class_head.logit_shift,
            model.class_head.logit_scale,
        ):
            layer.weight.zero_()
            layer.bias.zero_()
    return _save(model, folder)


def _save(model, folder):
    model.save_pretrained(folder)
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(_WORDS)}, "[unk]"))
    splitters = [pre_tokenizers.Whitespace(), pre_tokenizers.Digits(individual_digits=True)]
    words.pre_tokenizer = pre_tokenizers.Sequence(splitters)
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[pad]").save_pretrained(folder)
    preprocessing = {
        "size": {"height": SIDE, "width": SIDE},
        "image_mean": [0.5] * 3,
        "image_std": [0.5] * 3,
        "resample": 2,
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    return folder
