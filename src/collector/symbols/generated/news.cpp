#include "collector/symbols/generated/news.hpp"

#include <mutex>
#include <utility>

namespace skein::symbols {
namespace {

std::mutex news_mutex;
CodeNews posted_news;

}  // namespace

void post(CodeNews::Name name) {
  const std::scoped_lock lock(news_mutex);
  posted_news.names.push_back(std::move(name));
}

void post(Finding finding) {
  const std::scoped_lock lock(news_mutex);
  posted_news.findings.push_back(std::move(finding));
}

CodeNews take_code_news() {
  const std::scoped_lock lock(news_mutex);
  return std::exchange(posted_news, {});
}

}  // namespace skein::symbols
