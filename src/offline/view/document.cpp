#include "view/document.hpp"

#include <fmt/core.h>

#include "page.hpp"

#define SKEIN_EMBED(name, ending)                                        \
  asm(".pushsection .rodata\n" #name ":\n.incbin \"" SKEIN_BUNDLE ending \
      "\"\n.byte 0\n"                                                    \
      ".popsection");                                                    \
  extern "C" __attribute__((visibility("hidden"))) const char name[]

SKEIN_EMBED(skein_page_script, ".js");
SKEIN_EMBED(skein_page_style, ".css");

namespace skein::view {
namespace {

// In JSON a < can only be in a string, where this is the same. No name can then end the element.
std::string without_tags(std::string_view json) {
  std::string text;
  for (const char c : json) c == '<' ? text += "\\u003c" : text += c;
  return text;
}

}  // namespace

// Trusted types make the browser refuse any text that the script would turn into markup or code.
std::string document(std::string_view answers) {
  return fmt::format(
      R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src {}; )"
      R"(script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; )"
      R"(form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Skein</title>
<style>{}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="answers">{}</script>
<script>{}</script>
)",
      answers.empty() ? "'self'" : "'none'", static_cast<const char*>(skein_page_style),
      without_tags(answers), static_cast<const char*>(skein_page_script));
}

}  // namespace skein::view
