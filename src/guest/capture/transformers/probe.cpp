#include "capture/probe/python.hpp"

namespace skein::probe {

void transformers() {
  run_python("transformers", "transformers", R"(
config = transformers.LlamaConfig(vocab_size=16, hidden_size=16, intermediate_size=16,
                                  num_hidden_layers=1, num_attention_heads=2)
transformers.LlamaForCausalLM(config).generate_batch(
    [[3, 4, 5]], transformers.GenerationConfig(max_new_tokens=2),
    transformers.ContinuousBatchingConfig(num_blocks=8, max_batch_tokens=16))
)");
}

}  // namespace skein::probe
