#include "collector/receiver/content.hpp"

#include <algorithm>
#include <array>

#include "formats/otlp/servers.hpp"
#include "masking/scanner.hpp"

namespace skein::receiver {
namespace {

// An SDK's own default is 128.
constexpr size_t most_attributes = 256;

// The words of a key, each between spaces: " llm input messages " of "llm.inputMessages".
std::string words_of(std::string_view key) {
  std::string words = " ";
  bool follows_lower = false;
  for (const char c : key) {
    const bool is_upper = c >= 'A' && c <= 'Z';
    const bool is_lower = c >= 'a' && c <= 'z';
    if (is_upper && follows_lower) words += ' ';
    words += is_upper || is_lower ? static_cast<char>(c | ' ') : ' ';
    follows_lower = is_lower;
  }
  return words + ' ';
}

// Each library has its own names for content, and adds more with each release. So texts go by the
// words in their keys, and those about language models stay only if they are known to be labels.
bool may_hold_content(std::string_view key) {
  constexpr auto anywhere = std::to_array<std::string_view>(
      {" prompt",   " completion", " input",   " output",      " message",
       " content",  " text ",      " texts ",  " instruction", " generation ",
       " argument", " document",   " body ",   " choice",      " answer",
       " question", " header",     " payload", " parameters ", " stacktrace "});
  constexpr auto at_end = std::to_array<std::string_view>(
      {" request ", " req ", " response ", " result ", " query ", " args ", " token ", " tokens "});
  constexpr auto of_models = std::to_array<std::string_view>(
      {" gen ai ", " llm ", " ai ", " langfuse ", " langsmith ", " traceloop ", " mlflow "});
  constexpr auto labels = std::to_array<std::string_view>(
      {" model ", " id ", " name ", " type ", " kind ", " provider ", " reason ", " reasons "});
  const std::string words = words_of(key);
  const auto has_word = [&](std::string_view word) {
    return words.find(word) != std::string::npos;
  };
  const auto is_last = [&](std::string_view word) { return words.ends_with(word); };
  const auto is_first = [&](std::string_view word) { return words.starts_with(word); };
  if (key == "gen_ai.system") return false;
  return std::ranges::any_of(anywhere, has_word) || std::ranges::any_of(at_end, is_last) ||
         (std::ranges::any_of(of_models, is_first) && std::ranges::none_of(labels, is_last));
}

Args harmless_attributes(Args all, Arena& arena, std::optional<int64_t> tokens = std::nullopt) {
  const std::span<Arg> kept = arena.make<Arg>(std::min(all.size(), most_attributes) + 1);
  size_t count = 0;
  if (tokens) kept[count++] = {otlp::key::tokens, *tokens};
  for (Arg arg : all) {
    if (count == kept.size()) break;
    if (auto* text = std::get_if<std::string_view>(&arg.value)) {
      if (may_hold_content(arg.key)) continue;
      // A query may hold a prompt as well as a body may.
      if (arg.key == "http.target" || arg.key == "http.url" || arg.key == "url.full")
        *text = text->substr(0, text->find('?'));
      const bool is_secret = masking::is_credential(arg.key, *text, masking::Text::other);
      *text = is_secret ? masking::mask_text : harmless(*text, arena);
    }
    kept[count++] = arg;
  }
  return kept.first(count);
}

// Rust's `tracing` makes an event of each line of the log, with the line as its name.
bool is_content(const otlp::SpanEvent& event) {
  constexpr auto openings =
      std::to_array<std::string_view>({"gen_ai.", "Input: ", "Output: ", "Token: "});
  return text_of(event.attributes, "target").starts_with("text_generation") ||
         std::ranges::any_of(openings,
                             [&](auto opening) { return event.name.starts_with(opening); });
}

}  // namespace

std::string_view harmless(std::string_view text, Arena& arena) {
  constexpr size_t longest = 4096;
  if (!masking::Scanner(text, masking::Text::other).next_secret()) return text.substr(0, longest);
  std::string clean;
  masking::mask(text, masking::Text::other, [&](std::string_view piece) { clean += piece; });
  return arena.copy(std::string_view(clean).substr(0, longest));
}

otlp::Span without_content(const otlp::Span& span, Arena& arena) {
  otlp::Span kept = span;
  kept.name = harmless(span.name, arena);
  kept.attributes = harmless_attributes(span.attributes, arena, otlp::tokens_sent_in(span));
  std::erase_if(kept.events, is_content);
  for (otlp::SpanEvent& event : kept.events) {
    event.name = harmless(event.name, arena);
    event.attributes = harmless_attributes(event.attributes, arena);
    // The data of Triton's tensors is the prompt or the answer of a language model.
    if (event.name.starts_with("TENSOR_")) event.attributes = {};
  }
  return kept;
}

}  // namespace skein::receiver
