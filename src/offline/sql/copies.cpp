#include "sql/copies.hpp"

#include <fmt/core.h>

namespace skein::sql {
namespace {

void bind_cell(sqlite3_stmt* statement, int place, const tables::Cell& cell) {
  if (const auto* integer = std::get_if<int64_t>(&cell)) {
    sqlite3_bind_int64(statement, place, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_bind_double(statement, place, *real);
  } else if (const auto* text = std::get_if<std::string_view>(&cell)) {
    sqlite3_bind_text64(statement, place, text->empty() ? "" : text->data(), text->size(),
                        SQLITE_STATIC, SQLITE_UTF8);
  } else {
    sqlite3_bind_null(statement, place);
  }
}

}  // namespace

std::string declaration_of(const tables::Table& table) {
  constexpr std::array types = {" integer", " text", " numeric", ""};
  std::string text;
  for (const tables::Column& column : table.columns)
    text += fmt::format("{}{}{}", text.empty() ? "(" : ", ", column.name,
                        types.at(static_cast<size_t>(column.type)));
  return text + ")";
}

void Copies::fill(const std::string& name, const Plan& plan) {
  sqlite3* connection = connection_.get();
  const tables::Table& table = *plan.table;
  std::string declaration = declaration_of(table);
  declaration.insert(declaration.size() - 1, ", row_id integer");
  execute(connection, "create table " + name + declaration);

  std::string places = "?";
  for (size_t i = 0; i < table.columns.size(); ++i) places += ",?";
  const Statement insert = prepare(connection, "insert into " + name + " values (" + places + ")");
  index::Scan scan(derived_, {&table, plan.used_columns, {}, progress_});
  while (const index::Rows* rows = scan.next()) {
    for (const uint32_t row : rows->chosen) {
      for (size_t i = 0; i < table.columns.size(); ++i) {
        if ((plan.used_columns & tables::only(i)) != 0)
          bind_cell(insert.get(), static_cast<int>(i + 1), rows->cells[i][row]);
      }
      bind_cell(insert.get(), static_cast<int>(table.columns.size() + 1), rows->number_of(row));
      check(connection, sqlite3_step(insert.get()));
      sqlite3_reset(insert.get());
    }
  }
}

Statement Copies::search(const Plan& plan) {
  if (!connection_) {
    connection_ = open_temporary();
    execute(connection_.get(), "pragma journal_mode = off; pragma cache_size = -32000; begin");
  }
  std::string& name = names_[{plan.table, plan.used_columns}];
  if (name.empty()) {
    const std::string fresh = fmt::format("copy{}", ++made_);
    fill(fresh, plan);
    name = fresh;
  }

  constexpr std::array signs = {"=", "<", "<=", ">", ">="};
  std::string where = "true";
  std::string columns;
  for (const auto& [index, comparison] : plan.terms) {
    const std::string_view column = plan.table->columns[index].name;
    where += fmt::format(" and {} {} ?", column, signs.at(static_cast<size_t>(comparison)));
    columns += fmt::format("{}{}", columns.empty() ? "" : ",", column);
  }
  if (std::string& index = indices_[name + ":" + columns]; index.empty() && !columns.empty()) {
    index = fmt::format("index{}", ++made_);
    execute(connection_.get(), fmt::format("create index {} on {} ({})", index, name, columns));
  }
  for (const index::Order& term : plan.order) {
    where += fmt::format("{} {} {}", &term == plan.order.data() ? " order by" : ",",
                         plan.table->columns[term.column].name, term.descends ? "desc" : "asc");
  }
  return prepare(connection_.get(), fmt::format("select * from {} where {}", name, where));
}

}  // namespace skein::sql
