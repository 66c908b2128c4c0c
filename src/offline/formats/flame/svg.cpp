#include "formats/flame/svg.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/flame/svg_script.hpp"
#include "formats/flame/weights.hpp"
#include "formats/intake.hpp"

namespace skein::flame {
namespace {

constexpr int row_height = 17;
constexpr int header_height = 56;
constexpr int footer_height = 30;

// For the content of an element, from printable text.
std::string xml_text(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    if (point.value == '&' || point.value == '<' || point.value == '>') {
      out += fmt::format("&#{};", static_cast<int>(point.value));
    } else if (point.value == 0xfffe || point.value == 0xffff) {
      out += "\ufffd";  // XML forbids these two even when escaped
    } else {
      out += text.substr(0, point.size);
    }
    text.remove_prefix(std::max<size_t>(point.size, 1));
  }
  return out;
}

std::string amount_of(const Picture& picture, const Box& box) {
  const auto text = [unit = info_of(picture.weight).unit](uint64_t weight) {
    if (unit == Unit::samples) return format_count(weight, "sample");
    return unit == Unit::bytes
               ? format_bytes(weight)
               : format_duration(static_cast<int64_t>(std::min<uint64_t>(weight, INT64_MAX)));
  };
  return picture.scale == 0
             ? text(box.weight)
             : text(box.weight / picture.scale) + " from " + text(box.base / picture.scale);
}

std::string colour_of(const Picture& picture, const Box& box) {
  if (picture.scale != 0) {
    // A change by a quarter has the full colour.
    const double change =
        static_cast<double>(box.weight) / std::max(static_cast<double>(box.base), 1.0) - 1;
    const int pale = 232 - static_cast<int>(std::min(4 * std::abs(change), 1.0) * 140);
    return change > 0 ? fmt::format("rgb(236,{0},{0})", pale)
                      : fmt::format("rgb({},{},236)", pale, (pale + 232) / 2);
  }
  // Warm for the CPU, and cool for the GPU and for waits. A name always has the same shade.
  const uint64_t bits = mix(0, box.name);
  const uint64_t shade = bits % 50;
  const uint64_t hue = bits / 50 % 90;
  const bool is_wait = is_of_threads(picture.weight) && is_wait_frame(box.name);
  if (box.ends_a_stack &&
      (is_wait || picture.weight == FlameWeight::kernels || picture.weight == FlameWeight::copies))
    return fmt::format("rgb({},{},{})", 90 + shade, 150 + hue / 2, 205 + shade);
  return fmt::format("rgb({},{},{})", 205 + shade, 120 + hue, 60 + shade / 2);
}

std::string element_for(const Picture& picture, const Box& box, uint32_t top_depth) {
  // Without the script, as in an <img>, labels are cut for a picture of this many characters.
  constexpr double characters_across = 160;
  const auto total = static_cast<double>(std::max<uint64_t>(picture.boxes.back().weight, 1));
  const double share = static_cast<double>(box.weight) / total;
  const double left = static_cast<double>(box.start) / total;
  const auto room = static_cast<size_t>(share * characters_across);
  const uint64_t y = header_height + uint64_t{top_depth - box.depth} * row_height;
  return fmt::format(
      R"svg(<g data-start="{0}" data-weight="{1}"><title>{2} ({3}, {4:.2f}%)</title>)svg"
      R"(<rect x="{5:.4f}%" y="{6}" width="{4:.4f}%" height="{7}" fill="{8}"/>)"
      R"(<text x="{5:.4f}%" y="{9}" dx="3">{10}</text></g>)"
      "\n",
      box.start, box.weight, xml_text(box.name), amount_of(picture, box), 100 * share, 100 * left,
      y, row_height - 1, colour_of(picture, box), y + 12,
      room < 4 ? "" : xml_text(shortened(box.name, room - 2)));
}

}  // namespace

bool begins_as_picture(std::string_view head) {
  return head.starts_with("<?xml") &&
         head.find(R"(<text id="reset" x="1%" y="22" visibility="hidden">)") != std::string::npos;
}

void draw(const Picture& picture, Output& output) {
  const uint32_t top_depth = std::ranges::max(picture.boxes, {}, &Box::depth).depth;
  const uint64_t height = header_height + (top_depth + 1) * row_height + footer_height;

  std::string out = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{0}">
<style>{1}</style>
<rect width="100%" height="100%" fill="#fbfaf6"/>
<text id="title" x="50%" y="22">{2}</text>
<text id="subtitle" x="50%" y="40">{3}</text>
<text id="reset" x="1%" y="22" visibility="hidden">Reset zoom</text>
<text id="search" x="99%" y="22">Search</text>
<text id="matched" x="99%" y="40"></text>
<text id="details" x="1%" y="{4}"></text>
<svg id="frames" x="1%" width="98%">
)",
      height, svg_style, info_of(picture.weight).title,
      xml_text(shortened(printable(picture.subtitle), 100)), height - 10);
  for (const Box& box : picture.boxes) {
    out += element_for(picture, box, top_depth);
    if (out.size() >= size_t{256} << 10) output.write(std::exchange(out, {}));
  }
  output.write(out + fmt::format("</svg>\n<script><![CDATA[{}]]></script>\n</svg>\n", svg_script));
}

}  // namespace skein::flame
