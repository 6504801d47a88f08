"""Real architectures with a few thousand random weights, and a project that trains them."""

import json

import tomli_w
import torch
import transformers
from support.themes import shop
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

_MARKS = {"eos_token": "<|end|>", "cls_token": "<|cls|>", "sep_token": "<|sep|>"}
_SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}


def save_models(folder):
    """`writer` is a Llama, and `encoder` a BERT."""
    words = Tokenizer(models.BPE())
    words.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=list(_MARKS.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    texts = [item.label for item in shop().catalog]
    words.train_from_iterator([*texts, "items that one person liked: user: assistant:"], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, **_MARKS)
    sizes = {**_SIZES, "vocab_size": len(tokenizer), "num_attention_heads": 2}
    sizes |= {"max_position_embeddings": 256, "initializer_range": 0.2}
    torch.manual_seed(0)
    for name, model in {
        "writer": transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes)),
        "encoder": transformers.BertModel(transformers.BertConfig(**sizes)),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)


def write_project(folder, model, events=None, catalog=None, **train):
    """The shop of three themes. Its target is the model in `model/`."""
    data = shop()
    items = data.catalog.frame if catalog is None else catalog
    items.select("id", "title", "year", "categories", "description").write_ndjson(
        folder / "items.jsonl"
    )
    (data.interactions if events is None else events).select("user", "item").write_csv(
        folder / "events.csv"
    )
    quick = {"steps": 4, "learning_rate": 0.01, "history": 4, "test_users": 0}
    tables = {
        "k": 3,
        "data": {"catalog": "items.jsonl", "interactions": "events.csv"},
        "meaning": {"embeddings": False},
        "target": {"kind": "trained", "load": "model"},
        "train": {"model": str(model), **quick, **train},
    }
    (folder / "recvet.toml").write_text(tomli_w.dumps(tables))


def write_lines(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))


def manifest(folder):
    return json.loads((folder / "model.json").read_text())
