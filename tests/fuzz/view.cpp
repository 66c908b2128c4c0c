// Requests to the viewer, as they come from the HTTP library. An input has lines: the host; the
// path, in which a leading "@" stands for the secret; NAME=VALUE for each parameter; an empty one;
// and then the body.
#include <nlohmann/json.hpp>

#include <sstream>

#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"
#include "view/gate.hpp"

namespace skein::fuzz {
namespace {

view::Visit visit_in(std::string_view input, const std::string& secret) {
  std::istringstream lines{std::string(input)};
  view::Visit visit;
  view::Question& question = visit.question;
  std::getline(lines, visit.host);
  std::getline(lines, question.name);
  if (question.name.starts_with('@')) question.name.replace(0, 1, secret);
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    const size_t equals = line.find('=');
    question.parameters[line.substr(0, equals)] = line.substr(equals + 1);
  }
  question.body.assign(std::istreambuf_iterator(lines), {});
  return visit;
}

bool ask_viewer(std::string_view input) {
  constexpr Nanos sql_time = 200'000'000;
  static view::Session session({.paths = {sample_paths()[0]}, .uses_cache = false},
                               {.least_chapter = 10});
  static view::Gate gate({session, sql_time});
  const view::Reply reply = gate.reply_to(visit_in(input, gate.path()));
  if (reply.type != "application/json") return true;

  // The gate turns any exception into an answer, but only an Error has a remedy.
  const nlohmann::json answer = nlohmann::json::parse(reply.body);
  if (answer.contains("error") &&
      answer["error"].get<std::string>().find("; ") == std::string::npos)
    throw std::logic_error(reply.body);
  return true;
}

std::vector<std::string> view_seeds() {
  std::vector<std::string> seeds = {"[::1]:80\n@\n\n", "example.org\n/favicon.ico\n\n"};
  const std::string parameters =
      "\nfrom=0\nto=900000000\ncells=200\nlane=3\nordinal=0\ntext=draw\nstart=0\nname=frame\n"
      "track=2\nkey=call-1\nweight=zones\ntime=5000000\nsearch=dr\nshape=callers\n"
      "function=draw\nid=1\npool=0\n\n";
  for (const std::string& name : view::question_names()) {
    seeds.push_back("localhost:8400\n@" + name);
    seeds.back() += parameters + "1 2 3 4 5 6 7 8";
  }
  for (const std::string query :
       {"select * from zones where start_ns > 5 and name = 'draw' and depth <= 2.5 limit 3",
        "select folded(g.name), z.id from gpu_ops g join zones z on z.id = g.launch_id",
        "select * from stacks, allocations using (stack_id) where pool like 'm%'; .tables"})
    seeds.push_back("127.0.0.1\n@sql\n\n" + query);
  return seeds;
}

}  // namespace

const Target view_target = {"view", ask_viewer, view_seeds};

}  // namespace skein::fuzz
