// workload-opengl none|self ROUNDS PASSES GROUPS: draws passes of four draws, and awaits them in
// each round. With `self` it takes the source's timestamps: one after each pass, and then a flush
// on llvmpipe, or else one more before the round.
#include <cinttypes>
#include <vector>

#include "canvas.hpp"

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const bool times_itself = std::string_view(argv[1]) == "self";
  const canvas::Canvas screen(canvas::Profile::core, 64, std::stoi(argv[4]));
  const std::array programs = {screen.painter(10, nullptr), screen.painter(11, nullptr)};
  const bool draws_at_flush =
      std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER)))
          .starts_with("llvmpipe");
  const size_t passes = std::stoi(argv[3]);
  std::vector<GLuint> queries(times_itself ? passes + (draws_at_flush ? 0 : 1) : 0);
  glGenQueries(static_cast<GLsizei>(queries.size()), queries.data());

  uint64_t sum = 0;
  for (uint64_t rounds = std::stoull(argv[2]); rounds > 0; --rounds) {
    if (times_itself && !draws_at_flush) glQueryCounter(queries.back(), GL_TIMESTAMP);
    for (size_t pass = 0; pass < passes; ++pass) {
      canvas::paint(programs[pass % 2], 4);
      if (times_itself) glQueryCounter(queries[pass], GL_TIMESTAMP);
      if (times_itself && draws_at_flush) glFlush();
    }
    glFinish();
    for (const GLuint query : queries) {
      GLuint64 ticks = 0;
      glGetQueryObjectui64v(query, GL_QUERY_RESULT, &ticks);
      sum += ticks;
    }
  }
  std::printf("%" PRIu64 "\n", sum);
}
