"""A model with random weights under transformers' continuous batching.

`tiny_server.py SCENARIO` prints the server's own account of each request, and
`tiny_server.py save FOLDER` saves the model for `transformers serve`.
"""

import json
import queue
import sys
import threading

import tokenizers
import torch
import transformers

WORDS = 256


def make_model():
    torch.manual_seed(1)
    config = transformers.LlamaConfig(
        vocab_size=WORDS,
        hidden_size=128,
        intermediate_size=512,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=8192,
        eos_token_id=None,
    )
    return transformers.LlamaForCausalLM(config)


def save(folder):
    vocabulary = {f"secret{number}": number for number in range(WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "secret0"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words)
    tokenizer.chat_template = "{% for m in messages %}{{ m['content'] }} {% endfor %}"
    tokenizer.save_pretrained(folder)
    make_model().save_pretrained(folder)


class Server:
    def __init__(self, sequences=1, model=None, **settings):
        self.manager = (model or make_model()).init_continuous_batching(
            transformers.GenerationConfig(
                do_sample=sequences > 1, eos_token_id=-1, num_return_sequences=sequences
            ),
            transformers.ContinuousBatchingConfig(block_size=16, **settings),
        )
        self.inboxes, self.accounts = {}, {}
        self.manager.start()
        threading.Thread(target=self.deliver, daemon=True).start()

    def deliver(self):
        for output in self.manager:
            self.inbox(output.request_id).put(output)

    def inbox(self, name):
        return self.inboxes.setdefault(name, queue.Queue())

    def send(self, name, prompt, tokens, seed):
        ids = [(seed + place * place) % WORDS for place in range(prompt)]
        self.manager.add_request(ids, name, tokens, True, record_timestamps=True)

    def await_tokens(self, name, count=None):
        while True:
            output = self.inbox(name).get(timeout=200)
            if output.is_finished() or len(output.generated_tokens) == count:
                break
        self.accounts[name] = {
            "prompt_tokens": len(output.prompt_ids),
            "answer": output.generated_tokens,
            "prefill_ns": (output.timestamps[0] - output.lifespan[0]) * 1e9,
            "decode_ns": (output.timestamps[-1] - output.timestamps[0]) * 1e9,
        }

    def ask(self, name, prompt, tokens, seed):
        self.send(name, prompt, tokens, seed)
        self.await_tokens(name)


def clients():
    server = Server(num_blocks=256, max_batch_tokens=128)

    def client(number):
        for turn in range(3):
            seed = number * 3 + turn
            server.ask(f"{number}.{turn}", 60 + 30 * seed, 20 + seed, seed)

    threads = [threading.Thread(target=client, args=(n,)) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    server.ask("first", 100, 4, 99)
    server.ask("again", 100, 4, 99)
    server.send("cancelled", 10, 2000, 98)
    server.await_tokens("cancelled", 3)
    server.manager.cancel_request("cancelled")
    server.ask("last", 100, 4, 97)
    return server


def crowded():
    server = Server(num_blocks=16, max_batch_tokens=64)
    for number in range(4):
        server.send(str(number), 20, 100, number)
    for number in range(4):
        server.await_tokens(str(number))
    return server


def forked():
    server = Server(sequences=3, num_blocks=64, max_batch_tokens=64)
    server.ask("parent", 20, 10, 1)
    for number in range(2):
        server.await_tokens(f"parent__child#{number}")
    return server


def broken():
    model = make_model()
    model.lm_head = None
    server = Server(model=model, num_blocks=16, max_batch_tokens=64)
    server.send("failed", 20, 10, 1)
    server.accounts["failed"] = server.inbox("failed").get(timeout=200).error
    return server


def parallel():
    """One rank of torchrun, with the model that was saved in `tiny`."""
    model = transformers.LlamaForCausalLM.from_pretrained("tiny", tp_plan="auto")
    server = Server(model=model, num_blocks=64, max_batch_tokens=64)
    if not server.manager.is_tp_driver:
        server.manager.join(0)
        sys.exit()
    for number in range(3):
        server.send(str(number), 50, 10, number)
    for number in range(3):
        server.await_tokens(str(number))
    return server


def planted():
    server = Server(num_blocks=512, max_batch_tokens=4096)
    for number in range(4):
        server.send(f"short {number}", 8, 80, number)
    server.await_tokens("short 0", 30)
    server.ask("planted", 4000, 2, 9)
    for number in range(4):
        server.await_tokens(f"short {number}")
    return server


if __name__ == "__main__":
    torch.set_num_threads(1)
    if sys.argv[1] == "save":
        save(sys.argv[2])
    else:
        served = globals()[sys.argv[1]]()
        served.manager.stop()
        print(json.dumps(served.accounts))
