#include "sql/module.hpp"

#include <fmt/core.h>

namespace skein::sql {
namespace {

struct VirtualTable : sqlite3_vtab {
  Module* module = nullptr;
  const tables::Table* table = nullptr;
};

// Its rows come from a scan, from a lookup, or from the search of a copy.
struct Cursor : sqlite3_vtab_cursor {
  [[nodiscard]] VirtualTable& owner() const { return *static_cast<VirtualTable*>(pVtab); }

  void show(const index::Rows* next_rows) {
    rows = next_rows;
    place = 0;
  }

  void fetch() { show(stream != nullptr ? stream->next() : nullptr); }

  const index::Rows* rows = nullptr;
  size_t place = 0;  // among those that are chosen
  std::unique_ptr<index::RowStream> scan;
  index::RowStream* stream = nullptr;  // of further rows
};

// No exception may pass through SQLite.
int guarded(Module& module, auto&& work) {
  try {
    work();
    return SQLITE_OK;
  } catch (const std::exception&) {
    module.failure = std::current_exception();
    return SQLITE_ERROR;
  }
}

int connect(sqlite3* connection, void* module, int /*count*/, const char* const* words,
            sqlite3_vtab** result, char** /*error*/) {
  const tables::Table* table = tables::find_table(words[2]);
  if (table == nullptr) return SQLITE_ERROR;
  const int status =
      sqlite3_declare_vtab(connection, ("create table t" + declaration_of(*table)).c_str());
  if (status == SQLITE_OK) *result = new VirtualTable{{}, static_cast<Module*>(module), table};
  return status;
}

int create(sqlite3* connection, void* module, int count, const char* const* words,
           sqlite3_vtab** result, char** error) {
  return connect(connection, module, count, words, result, error);
}

int disconnect(sqlite3_vtab* table) {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

int choose_plan(sqlite3_vtab* base, sqlite3_index_info* info) {
  const VirtualTable& own = *static_cast<VirtualTable*>(base);
  Module& module = *own.module;
  info->idxNum = static_cast<int>(module.plans.size());
  module.plans.push_back(make_plan(*own.table, module.derived.row_count(*own.table), info));
  return SQLITE_OK;
}

std::vector<index::Condition> conditions_of(const Plan& plan, sqlite3_value** values) {
  std::vector<index::Condition> conditions;
  for (const auto& [column, comparison] : plan.terms) {
    sqlite3_value* value = *values++;
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
      conditions.push_back(
          {column, comparison, static_cast<long double>(sqlite3_value_int64(value))});
    if (type == SQLITE_FLOAT)
      conditions.push_back(
          {column, comparison, static_cast<long double>(sqlite3_value_double(value))});
    if (type != SQLITE_TEXT) continue;
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    conditions.push_back({column, comparison, std::string(text, sqlite3_value_bytes(value))});
  }
  return conditions;
}

index::RowStream& search_copy(const Module& module, Plan& plan, sqlite3_value** values) {
  if (!plan.copy) {
    plan.copy = std::make_unique<index::SortedCopy>(
        module.derived, index::Query{plan.table, plan.used_columns, {}, module.progress},
        plan.terms, plan.order);
  }
  return plan.copy->search(conditions_of(plan, values));
}

// False if a lookup does not serve.
bool look_up(Cursor& cursor, Plan& plan, sqlite3_value* id) {
  const int type = sqlite3_value_type(id);
  if (type != SQLITE_INTEGER && type != SQLITE_NULL) return false;
  if (!plan.lookup)
    plan.lookup = std::make_unique<index::Lookup>(cursor.owner().module->derived, *plan.table,
                                                  plan.used_columns);
  if (plan.lookup->has_cost_a_copy()) return false;
  cursor.show(type == SQLITE_NULL ? nullptr : plan.lookup->find(sqlite3_value_int64(id)));
  return true;
}

int start(sqlite3_vtab_cursor* base, int number, const char* /*text*/, int count,
          sqlite3_value** values) {
  // The inner table of a join is started once for each outer row. A copy costs about so many scans.
  constexpr uint64_t most_scans = 8;
  Cursor& cursor = *static_cast<Cursor*>(base);
  Module& module = *cursor.owner().module;
  return guarded(module, [&] {
    Plan& plan = module.plans[number];
    cursor.scan.reset();
    cursor.stream = nullptr;
    if (plan.is_by_id && look_up(cursor, plan, values[0])) return;
    const auto is_blob = [](sqlite3_value* value) {
      return sqlite3_value_type(value) == SQLITE_BLOB;
    };
    if (plan.searches++ < most_scans || std::any_of(values, values + count, is_blob)) {
      index::Query query = {plan.table, plan.used_columns, conditions_of(plan, values),
                            module.progress};
      cursor.scan =
          plan.order.empty()
              ? std::make_unique<index::Scan>(module.derived, std::move(query))
              : index::ordered_scan(module.derived, std::move(query), plan.order, plan.limit);
      cursor.stream = cursor.scan.get();
    } else {
      cursor.stream = &search_copy(module, plan, values);
    }
    cursor.fetch();
  });
}

int advance(sqlite3_vtab_cursor* base) {
  Cursor& cursor = *static_cast<Cursor*>(base);
  if (++cursor.place < cursor.rows->chosen.size()) return SQLITE_OK;
  return guarded(*cursor.owner().module, [&] { cursor.fetch(); });
}

int give_cell(sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
  const Cursor& cursor = *static_cast<Cursor*>(base);
  const tables::Cell& cell = cursor.rows->cells[column][cursor.rows->chosen[cursor.place]];
  if (const auto* integer = std::get_if<int64_t>(&cell)) sqlite3_result_int64(result, *integer);
  if (const auto* real = std::get_if<double>(&cell)) sqlite3_result_double(result, *real);
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's macro
    sqlite3_result_text64(result, text->empty() ? "" : text->data(), text->size(), SQLITE_TRANSIENT,
                          SQLITE_UTF8);
  }
  return SQLITE_OK;
}

constexpr sqlite3_module methods = {
    .xCreate = create,
    .xConnect = connect,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect,
    .xDestroy = disconnect,
    .xOpen =
        [](sqlite3_vtab* /*table*/, sqlite3_vtab_cursor** result) {
          *result = new Cursor{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete static_cast<Cursor*>(cursor);
          return SQLITE_OK;
        },
    .xFilter = start,
    .xNext = advance,
    .xEof =
        [](sqlite3_vtab_cursor* cursor) {
          return static_cast<Cursor*>(cursor)->rows == nullptr ? 1 : 0;
        },
    .xColumn = give_cell,
    .xRowid =
        [](sqlite3_vtab_cursor* base, sqlite3_int64* id) {
          const Cursor& cursor = *static_cast<Cursor*>(base);
          *id = cursor.rows->number_of(cursor.rows->chosen[cursor.place]);
          return SQLITE_OK;
        },
};

}  // namespace

std::string declaration_of(const tables::Table& table) {
  constexpr std::array types = {" integer", " text", " numeric", ""};
  std::string text;
  for (const tables::Column& column : table.columns)
    text += fmt::format("{}{}{}", text.empty() ? "(" : ", ", column.name,
                        types.at(static_cast<size_t>(column.type)));
  return text + ")";
}

void Module::create_tables(sqlite3* connection) {
  check(connection, sqlite3_create_module(connection, "skein", &methods, this));
  for (const tables::Table& table : tables::all_tables())
    execute(connection, fmt::format("create virtual table {} using skein", table.name));
}

}  // namespace skein::sql
