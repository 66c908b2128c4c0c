// skein-parquet. See helper.hpp.
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/file.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

#include <cstdio>

#include "base/bytes.hpp"
#include "formats/parquet/helper.hpp"

namespace {

using skein::ByteReader;
using skein::parquet::Storage;

struct Column {
  std::string name;
  Storage storage;
  std::unique_ptr<arrow::ArrayBuilder> builder;

  arrow::Status append(ByteReader& cells) const {
    if (cells.plain<uint8_t>() == 0) return builder->AppendNull();
    if (storage == Storage::text)
      return static_cast<arrow::StringBuilder&>(*builder).Append(cells.sized());
    if (storage == Storage::real)
      return static_cast<arrow::DoubleBuilder&>(*builder).Append(cells.plain<double>());
    return static_cast<arrow::Int64Builder&>(*builder).Append(cells.plain<int64_t>());
  }
};

std::unique_ptr<arrow::ArrayBuilder> builder_for(Storage storage) {
  if (storage == Storage::text) return std::make_unique<arrow::StringBuilder>();
  if (storage == Storage::real) return std::make_unique<arrow::DoubleBuilder>();
  return std::make_unique<arrow::Int64Builder>();
}

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

void write_file(ByteReader message) {
  const std::string path(message.sized());
  std::vector<Column> columns(message.varint());
  for (Column& column : columns) {
    column.name = message.sized();
    column.storage = message.plain<Storage>();
    column.builder = builder_for(column.storage);
  }
  while (!message.at_end()) {
    for (const Column& column : columns) check(column.append(message));
  }

  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const Column& column : columns) {
    fields.push_back(arrow::field(column.name, column.builder->type()));
    check(column.builder->Finish(&arrays.emplace_back()));
  }
  const auto file = arrow::io::FileOutputStream::Open(path);
  check(file.status());
  check(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), arrays), arrow::default_memory_pool(), *file,
      parquet::DEFAULT_MAX_ROW_GROUP_LENGTH,
      parquet::WriterProperties::Builder().compression(parquet::Compression::ZSTD)->build()));
  check((*file)->Close());
}

}  // namespace

int main() {
  try {
    std::string message;
    for (uint64_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
      message.resize(size);
      if (std::fread(message.data(), 1, size, stdin) != size) return 1;
      write_file(ByteReader(message));
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "skein-parquet: %s\n", error.what());
    return 1;
  }
}
