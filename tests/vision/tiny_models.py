"""Real architectures with small random weights, saved as a download would leave them."""

import json

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = ["<pad>", "<unk>", "a", "photo", "of", "car", "tram", "photograph", "postcard", "<eos>"]
_TOWER = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
_VISION = {**_TOWER, "num_hidden_layers": 12, "image_size": 48, "patch_size": 8}
_TEXT = {
    **_TOWER,
    "num_hidden_layers": 2,
    "vocab_size": len(WORDS),
    "max_position_embeddings": 12,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": len(WORDS) - 1,
}
_KINDS = {
    "siglip": ("SiglipModel", "SiglipConfig", {}),
    "clip": ("CLIPModel", "CLIPConfig", {"projection_dim": 24}),
    "owlvit": ("OwlViTForObjectDetection", "OwlViTConfig", {"projection_dim": 32}),
}


def save_model(kind, folder):
    """Returns the model itself, to compare with."""
    model_class, config_class, extra = _KINDS[kind]
    config = getattr(transformers, config_class)(vision_config=_VISION, text_config=_TEXT, **extra)
    torch.manual_seed(0)
    model = getattr(transformers, model_class)(config).eval()
    with torch.no_grad():
        # Fresh biases are 0 and gains 1, which would hide a graph that forgot them.
        for name, parameter in model.named_parameters():
            parameter.normal_(float("norm" in name and name.endswith("weight")), 0.08)
    model.save_pretrained(folder)
    preprocessing = {
        "size": {"shortest_edge": 48} if kind == "clip" else {"height": 48, "width": 48},
        "do_center_crop": kind == "clip",
        "resample": 2,
        "image_mean": [0.4, 0.5, 0.6],
        "image_std": [0.2, 0.3, 0.4],
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    tokeniser = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    tokeniser.pre_tokenizer = pre_tokenizers.Whitespace()
    ending = [("<eos>", len(WORDS) - 1)]
    tokeniser.post_processor = processors.TemplateProcessing("$A <eos>", special_tokens=ending)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokeniser, pad_token="<pad>")
    wrapped.save_pretrained(folder)
    return model


def normalised(images):
    """The pixels that the models expect, worked out apart from the code under test."""
    pixels = np.stack([np.asarray(image.resize((48, 48), 2)) for image in images]) / 255
    return torch.tensor((pixels - [0.4, 0.5, 0.6]) / [0.2, 0.3, 0.4]).float().permute(0, 3, 1, 2)


def tokens(text):
    numbers = [*map(WORDS.index, text.split()), len(WORDS) - 1]
    return torch.tensor([numbers + [0] * (12 - len(numbers))])
