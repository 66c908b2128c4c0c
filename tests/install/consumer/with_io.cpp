#include <iostream>
#include <skein/reader.hpp>
#include <skein/writer.hpp>

int main(int /*argc*/, char** argv) {
  {
    skein::writer_t writer(std::make_unique<skein::storage_t>(argv[1], "uuid"));
    writer.register_node_info({});
    writer.register_process_info({});
    writer.register_thread_info({});
    writer.insert_region_data({{}, 1, 2, "written and read"}, {0, 0, 0});
  }
  skein::reader_t(std::make_unique<skein::storage_t>(argv[1]))
      .on_region(
          [](const auto& region, const auto& /*where*/) { std::cout << region.name << '\n'; })
      .read();
}
